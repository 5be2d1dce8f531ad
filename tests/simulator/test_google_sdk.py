import base64

import pytest
from google import genai
from google.genai import interactions, types
from pydantic import BaseModel

from simulator import Fault
from tests.simulator.callers import AGENT, BRIEF, MODEL, NO_CERTIFICATES, PLANNING, THINKING


@pytest.fixture
def google(sim):
    plain = {"verify": NO_CERTIFICATES, "trust_env": False}
    options = types.HttpOptions(
        base_url=sim.url,
        api_version="v1beta",
        retry_options=types.HttpRetryOptions(attempts=1),
        client_args=plain,
        async_client_args=plain | {"ssl": NO_CERTIFICATES},
    )
    with genai.Client(api_key="key", http_options=options) as client:
        yield client


def research(google, **changes):
    usual = {"agent": AGENT, "input": BRIEF, "background": True, "agent_config": THINKING}
    return google.interactions.create(**usual | changes)


def unknowns(value):
    """The SDK accepts anything, by falling back to types whose names say that it gave up."""
    if type(value).__name__.startswith(("Unknown", "Unrecognized")):
        return [value]
    if isinstance(value, BaseModel):
        value = list(vars(value).values())
    return [odd for item in value for odd in unknowns(item)] if isinstance(value, list) else []


def test_the_check_for_unknown_variants_notices_one():
    reply = {"id": "x", "status": "completed", "steps": [{"type": "doodle"}]}
    assert unknowns(interactions.Interaction.model_validate(reply))


def test_it_creates_and_polls_a_run(sim, google):
    sim.hold()
    created = research(google)
    assert google.interactions.get(created.id).status == created.status == "in_progress"

    sim.finish()
    done = google.interactions.get(created.id)

    assert done.status == "completed"
    assert done.usage.total_tokens > 0
    assert "**Sources:**" in done.output_text
    assert unknowns(done) == []
    assert (sim.billed_runs, sim.runs[0].polls) == (1, 2)


@pytest.mark.parametrize(
    "fault",
    [
        Fault.RUN_FAILS,
        Fault.RUN_FAILS_IN_STEP,
        Fault.INCOMPLETE,
        Fault.BUDGET_EXCEEDED,
        Fault.REQUIRES_ACTION,
        Fault.CANCELLED_BY_PROVIDER,
        Fault.NEVER_FINISHES,
    ],
)
def test_every_ending_fits_its_types(sim, gemini, notes, fault):
    sim.fail(fault)
    reply = gemini.result(tools=[{"type": "google_search"}, notes.for_gemini])
    assert unknowns(interactions.Interaction.model_validate(reply)) == []


def test_it_streams_and_resumes(google):
    run_id = research(google).id
    events = list(google.interactions.get(run_id, stream=True))
    position, marked = next((n, event) for n, event in enumerate(events, 1) if event.event_id)

    rest = list(google.interactions.get(run_id, stream=True, last_event_id=marked.event_id))

    assert unknowns(events) == []
    assert events[-1].interaction.status == "completed"
    assert rest == events[position:]


def test_it_streams_from_the_create_request(google):
    kinds = [event.event_type for event in research(google, stream=True)]
    assert (kinds[0], kinds[-1]) == ("interaction.created", "interaction.completed")


def test_it_cancels_and_deletes(sim, google):
    sim.hold()
    run_id = research(google).id

    assert google.interactions.cancel(run_id).status == "cancelled"
    google.interactions.delete(run_id)

    with pytest.raises(Exception, match="404"):
        google.interactions.get(run_id)
    assert sim.runs[0].cancelled
    assert sim.runs[0].deleted


def test_it_plans_refines_and_approves(sim, google):
    plan = research(google, agent_config=PLANNING)
    refined = research(
        google, agent_config=PLANNING, previous_interaction_id=plan.id, input="Add costs"
    )
    approved = research(google, previous_interaction_id=refined.id, input="Go ahead")

    assert "**Research Plan:**" in google.interactions.get(plan.id).output_text
    assert "Add costs" in google.interactions.get(refined.id).output_text
    outputs = [s for s in google.interactions.get(approved.id).steps if s.type == "model_output"]
    assert outputs[0].content[0].text.startswith(f"# {BRIEF}\n")
    assert sim.billed_runs == 3


def test_it_asks_a_model_about_a_report(google):
    answer = google.interactions.create(
        model=MODEL,
        input="And in winter?",
        previous_interaction_id=research(google).id,
        tools=[{"type": "google_search"}],
    )
    assert answer.status == "completed"
    assert [step.type for step in answer.steps][-2:] == [
        "google_search_call",
        "google_search_result",
    ]
    assert unknowns(answer) == []


def test_it_sends_attachments_and_an_mcp_server(sim, google, notes):
    pdf = base64.b64encode(b"%PDF-1.7").decode()
    research(
        google,
        input=[
            {"type": "text", "text": BRIEF},
            {"type": "document", "mime_type": "application/pdf", "data": pdf},
        ],
        tools=[notes.for_gemini | {"allowed_tools": [{"tools": ["search_notes"]}]}],
    )
    assert sim.runs[0].text == BRIEF
    assert [call.tool for call in sim.runs[0].mcp_calls] == ["search_notes"]


def test_it_lists_models_for_free(sim, google):
    assert f"models/{MODEL}" in [model.name for model in google.models.list()]
    assert sim.billed_runs == 0
