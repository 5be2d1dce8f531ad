import pytest

QUESTION = "What did my reports say about Aira price cuts?"


@pytest.fixture
def write(ada, sim, work):
    """Has the vendor write this report, a day after the last."""

    def write(brief, text, **body):
        work.wait(days=1)
        sim.say(f"{text}\n\n**Sources:**\n1. [Trade paper](https://trade.example/aira)\n")
        job = ada.ask(brief, **body)
        work.until_idle()
        return job

    return write


@pytest.fixture
def reports(write):
    filler = "\n\n".join(f"Installers were busy in week {n}, and waits grew." for n in range(60))
    return [
        write(
            "Rivals",
            f"# Rivals in March\n\n{filler}\n\n"
            "## Pricing\n\nAira cut its price to 21,900 EUR [cite: 1].",
        ),
        write(
            "Rivals again", "# Rivals in April\n\nAira lowered its price to 19,900 EUR [cite: 1]."
        ),
        write("Trains", "# Night trains\n\nThe price of a berth is 90 EUR [cite: 1]."),
    ]
