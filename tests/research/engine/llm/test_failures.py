import threading
import time

import pytest

from research.engine.llm.contract import ModelFailed, PromptTooLong, RateLimited
from research.engine.llm.transport import MAX_REPLY_BYTES
from tests.environment import NOWHERE
from tests.research.engine.llm.model_server import PROMPT, completion, error

DAILY = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}


def failure(chat, stop=None):
    with pytest.raises(ModelFailed) as failed:
        chat.complete(PROMPT, stop)
    return failed.value


@pytest.mark.parametrize(
    ("reply", "words", "may_pass"),
    [
        (error(401, "Wrong key for user_42"), "LLM_API_KEY", False),
        (error(402, "user_42 has no credits"), "Add credit", False),
        (error(429, "user_42", code="insufficient_quota"), "Add credit", False),
        (error(429, "Retry in 9s", details=[{"violations": [DAILY]}]), "daily allowance", False),
        (error(403, "user_42"), "did not allow", False),
        (error(404, "model 'user_42' not found"), "ollama pull", False),
        (error(400, "user_42 is not a valid model ID"), "LLM_MODEL", False),
        ((404, b"404 page not found"), "LLM_BASE_URL", False),
        ((308, b""), "LLM_BASE_URL", False),
        ({"error": "Unexpected endpoint or method."}, "LLM_BASE_URL", False),
        ((400, {"error": "user_42 did wrong"}), "HTTP 400", False),
        (error(500, "model requires more system memory"), "smaller model", False),
        (error(200, "user_42", code=402), "Add credit", False),
        (completion(None, refusal="Not for user_42"), "declined", False),
        (completion("Cop", "content_filter"), "declined", False),
        (b" " * (MAX_REPLY_BYTES + 1), "too large", False),
        (error(429, "user_42 is too fast"), "too many requests", True),
        (error(503, "Loading model"), "still loading", True),
        ((502, b"<html>user_42</html>"), "failed", True),
        ({"error": "user_42 crashed it"}, "failed", True),
        ({"choices": [{"message": {"content": "Cop"}, "error": {"code": 502}}]}, "failed", True),
        (completion("Cop", "error"), "failed", True),
        (b"\n  \n", "could not be read", True),
        ({"choices": [{"message": 7}], "usage": []}, "empty", True),
        (completion(" \n"), "empty", True),
        (lambda handler: None, "broke off", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_explained_in_our_own_words_and_not_resent(llm, reply, words, may_pass):
    llm.replies = [reply]

    failed = failure(llm.chat())

    assert words in f"{failed} {failed.cure}"
    assert "user_42" not in f"{failed} {failed.cure}"
    assert (failed.may_pass, len(llm.bodies)) == (may_pass, 1)


@pytest.mark.parametrize(
    ("reply", "limit"),
    [
        (error(400, "Too much", type="exceed_context_size_error", n_ctx=512), 512),
        (error(400, "'max_tokens' is too large: 900. The maximum context length is 6048."), 6048),
        ((400, {"message": "The prompt is longer than the maximum model length of 2048."}), 2048),
        ((400, {"error": "Keeping 9000 tokens, with context length of only 4,096 tokens"}), 4096),
        (error(200, "prompt is too long: 210000 tokens > 200000 maximum", code=400), 200000),
        (error(429, "Request too large on tokens per min: Limit 30000, Requested 41000."), 30000),
        (error(400, "Shorten it", code="context_length_exceeded"), None),
    ],
)
def test_a_refusal_of_a_long_prompt_gives_the_limit(llm, reply, limit):
    llm.replies = [reply]
    chat = llm.chat()

    failed = failure(chat)

    assert isinstance(failed, PromptTooLong)
    assert (failed.context_tokens, chat.stated_context(), len(llm.bodies)) == (limit, limit, 1)


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        ((429, b"", {"Retry-After": "31"}), 31),
        ((429, b"", {"Retry-After": "2.5"}), 3),
        ((429, b"", {"Retry-After": "Tue, 01 Jan 2002 00:00:00 GMT"}), 0),
        ((429, b"", {"Retry-After": "inf"}), 0),
        ((503, b"", {"Retry-After": "8"}), 8),
        ((429, [error(429, "You exceeded your quota. Please retry in 18.9s.")[1]]), 18.9),
        (error(429, "Exhausted", details=[{"retryDelay": "41s"}]), 41),
        (error(429, "Please try again in 1m30.5s. Visit us."), 90.5),
        (error(429, "Please try again in 250ms."), 0.25),
        (error(429, "Please retry after 6 seconds."), 6),
        (error(200, "Slow down", code=429), 0),
    ],
)
def test_a_rate_limit_gives_its_wait(llm, reply, seconds):
    llm.replies = [reply]

    failed = failure(llm.chat())

    assert isinstance(failed, RateLimited)
    assert failed.seconds == seconds


def test_anthropic_s_list_of_models_tells_a_good_key_from_a_bad_one(llm):
    def list_models(handler):
        if (handler.headers["x-api-key"], "anthropic-version" in handler.headers) == ("good", True):
            handler.answer(200, {"data": [{"id": "small", "max_input_tokens": 200_000}]})
        else:
            handler.answer(*error(401, "Invalid bearer token"))

    llm.routes["/v1/models"] = list_models

    llm.chat(key="good").knock()
    assert llm.chat(key="good").context_tokens() == 200_000
    with pytest.raises(ModelFailed, match="did not accept the key"):
        llm.chat(key="bad").knock()


def test_a_vendor_that_states_no_context_is_not_taken_for_a_small_server(llm):
    """The server on loopback is the proxy, so the address is never looked up."""
    assert llm.chat(base_url="http://api.openai.com/v1", proxy=llm.root).context_tokens() > 100_000


def test_a_server_that_is_down_may_come_back(llm):
    chat = llm.chat(base_url=f"{NOWHERE}/v1")

    failed = failure(chat)

    assert (failed.may_pass, "LLM_BASE_URL" in failed.cure) == (True, True)
    assert (chat.stated_context(), chat.context_tokens()) == (None, 4096)


@pytest.mark.parametrize(
    "settings",
    [{"base_url": "127.0.0.1/v1"}, {"base_url": "http://127.0.0.1:port/v1"}, {"key": "sécret"}],
)
def test_a_mistyped_setting_fails_for_good(llm, settings):
    failed = failure(llm.chat(**settings))

    assert (failed.may_pass, "LLM_BASE_URL" in failed.cure) == (False, True)


def test_stopping_hangs_up_on_the_server(llm):
    stop, hung_up = threading.Event(), threading.Event()

    def compute(handler):
        stop.set()
        handler.rfile.read()
        hung_up.set()

    llm.replies = [compute]

    assert "stopped" in str(failure(llm.chat(), stop))
    assert hung_up.wait(60)


def test_nothing_is_sent_once_stopped(llm):
    stop = threading.Event()
    stop.set()

    assert "stopped" in str(failure(llm.chat(), stop))
    assert llm.paths == []


def test_a_reply_that_trickles_for_ever_runs_out_of_time(llm):
    def trickle(handler):
        handler.answer(200, b" ")
        while True:
            handler.wfile.write(b" ")
            time.sleep(0.02)

    llm.replies = [trickle]

    failed = failure(llm.chat(seconds=0.5))

    assert ("too long" in str(failed), failed.may_pass) == (True, True)
