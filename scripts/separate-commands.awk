# Rewrites CMake's compile_commands.json for the clang tools, with one command for each source.
# A unity source is joined by the sources that it includes. The precompiled header, which those
# tools cannot read, is left out, and so are flags that only g++ knows.

function replace_last(text, old, new,    at) {
    for (at = length(text) - length(old) + 1; at > 0; at--) {
        if (substr(text, at, length(old)) == old)
            return substr(text, 1, at - 1) new substr(text, at + length(old))
    }
    return text
}

# A source that two targets compile would otherwise be analysed twice.
function print_entry(source) {
    if (source in printed)
        return
    printed[source] = 1
    printf "%s{\n%s\n%s\n  \"file\": \"%s\"\n}", separator, directory,
        replace_last(command, file, source), source
    separator = ",\n"
}

BEGIN { print "[" }
END { print "\n]" }

$1 == "\"directory\":" { directory = $0 }

$1 == "\"command\":" {
    command = $0
    sub(/ -Winvalid-pch -include [^ ]*cmake_pch\.hxx/, "", command)
    gsub(/ -(Wno-subobject-linkage|fno-keep-inline-dllexport)/, "", command)
}

$1 == "\"file\":" {
    split($0, quoted, "\"")
    file = quoted[4]
    print_entry(file)
    if (file !~ /\/Unity\/unity_[^\/]*$/)
        next
    while ((getline line < file) > 0) {
        if (line ~ /^#include "/ && split(line, quoted, "\""))
            print_entry(quoted[2])
    }
    close(file)
}
