%% The benchmark's work under OTP's supervisor. Prints the median microseconds of a few rounds.
-module(otp_peer).
-behaviour(supervisor).
-export([main/1, init/1, start_exiting/2, start_idle/0]).

main([Work, CountText]) ->
    logger:set_primary_config(level, none),
    process_flag(trap_exit, true),
    Count = list_to_integer(CountText),
    [_WarmUp | Times] = [element(1, timer:tc(fun() -> work(Work, Count) end)) || _ <- [0, 1, 2, 3]],
    io:format("~b~n", [lists:nth(2, lists:sort(Times))]),
    halt().

work("restarts", Count) ->
    Runs = counters:new(1, []),
    Child = #{id => child, start => {?MODULE, start_exiting, [Runs, {Count, self()}]}},
    {ok, Supervisor} = supervisor:start_link(?MODULE, {#{intensity => Count}, [Child]}),
    receive recovered -> gen_server:stop(Supervisor) end;
work("children", Count) ->
    Child = #{id => child, start => {?MODULE, start_idle, []}},
    {ok, Supervisor} = supervisor:start_link(?MODULE, {#{strategy => simple_one_for_one}, [Child]}),
    [{ok, _} = supervisor:start_child(Supervisor, []) || _ <- lists:seq(1, Count)],
    gen_server:stop(Supervisor).

init(Description) ->
    {ok, Description}.

start_exiting(Runs, {Failures, Waiter}) ->
    counters:add(Runs, 1, 1),
    case counters:get(Runs, 1) > Failures of
        false ->
            {ok, spawn_link(fun() -> exit(failed) end)};
        true ->
            Waiter ! recovered,
            start_idle()
    end.

start_idle() ->
    {ok, spawn_link(fun() -> receive never -> ok end end)}.
