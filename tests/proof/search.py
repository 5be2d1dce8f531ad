"""How hard the property tests look.

They are short and repeatable by default. PROOF_EXAMPLES sets the number of histories, and
PROOF_SEED picks other ones.
"""

import os

from hypothesis import HealthCheck, seed, settings

IS_LONG = bool(os.environ.get("PROOF_EXAMPLES"))
EXAMPLES = int(os.environ.get("PROOF_EXAMPLES") or 12)
SEED = int(os.environ.get("PROOF_SEED") or 0)
# A crash just after one commit or call leaves what a crash just before the next one leaves.
CRASH_STRIDE = 1 if IS_LONG else 2


def every(nth):
    """The stride through a long story, of which the short search takes only a sample."""
    return 1 if IS_LONG else nth


def effort(times=1, **more):
    return settings(
        max_examples=EXAMPLES * times,
        database=None,
        deadline=None,
        derandomize=False,  # the seed does that; CI's profile would override it
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        **more,
    )


def searched(test):
    """For tests without a database, which can afford many more examples."""
    return seed(SEED)(effort(times=4)(test))
