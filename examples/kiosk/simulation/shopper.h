#pragma once

#include <chrono>

class Bus;
class CardReader;
class SimulatedScanner;

// Scans a product from the catalogue at each interval, for as long as the scanner exists.
void startShopping(SimulatedScanner *scanner, std::chrono::milliseconds interval);

// Presents a card a few seconds after the reader asks for one.
void payWhenAsked(CardReader *reader);

// Pulls the scanner's cable shortly after the first sale, and then plugs it in again.
void tripOverCableOnce(SimulatedScanner *scanner, Bus *bus);
