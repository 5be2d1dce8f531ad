import argparse
import signal
import threading

from simulator import Simulator


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m simulator", description="Stand in for the research providers."
    )
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--run-seconds", type=float, default=0.0, help="length of a run")
    parser.add_argument("--latency", type=float, default=0.0, help="delay of each answer")
    options = parser.parse_args()

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    try:
        simulator = Simulator(options.port, options.run_seconds, options.latency).start()
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")
    with simulator:
        print(simulator.url, flush=True)
        stop.wait()


if __name__ == "__main__":
    main()
