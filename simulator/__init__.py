"""A loopback HTTP server that stands in for the research providers."""

from simulator.faults import Fault
from simulator.runs import McpCall, Run
from simulator.simulator import Simulator

__all__ = ["Fault", "McpCall", "Run", "Simulator"]
