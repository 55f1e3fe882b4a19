import json
import math
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from chartside_agent.errors import BadInput
from chartside_agent.messages import Message
from chartside_agent.models.embedded import EmbeddedModel
from chartside_agent.models.manifest import AdapterManifest, sha256_of
from chartside_evals.training.launch import train_sft
from chartside_evals.training.recipe import Recipe
from tests.agent.models.tiny import write_base
from tests.needs import needs_module

pytestmark = needs_module("trl")

PROGRAMS = {"last potassium?": 'answer(labs("potassium"))', "what now?": 'decline("advice")'}
RECIPE = Recipe(base_model="test/tiny", learning_rate=0.01, batch_size=2, epochs=40, max_tokens=100)


def recipe(**changes):
    return RECIPE.model_copy(update=changes)


def write_examples(path, programs):
    turns = ([("system", "Chart"), ("user", asked), ("assistant", code)] for asked, code in programs.items())
    lines = (json.dumps({"messages": [{"role": r, "content": c} for r, c in turn]}) for turn in turns)
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return write_base(tmp_path_factory.mktemp("sft") / "base")


@pytest.fixture(scope="module")
def examples(base):
    return write_examples(base.parent / "examples.jsonl", PROGRAMS)


@pytest.fixture(scope="module")
def adapter(base, examples):
    train_sft(examples, base.parent / "adapter", RECIPE, base=base, seed=3)
    return base.parent / "adapter"


async def test_the_embedded_model_writes_what_was_trained_and_stops(adapter, base, tmp_path):
    model = EmbeddedModel.load(adapter, base, tmp_path)
    for question, program in PROGRAMS.items():
        reply = await model.reply([Message("system", "Chart"), Message("user", question)], 30)
        assert (reply.text, reply.cut_off) == (program, False)


async def test_the_embedded_model_gives_the_probability_that_peft_does(adapter, base, tmp_path):
    from peft import PeftModel
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(base)
    prompt = (
        "<|im_start|>system\nChart<|im_end|>\n<|im_start|>user\nwhat now?<|im_end|>\n<|im_start|>assistant\n"
    )
    ids = tokenizer(prompt + 'decline(" advice")<|im_end|>', return_tensors="pt").input_ids
    logits = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(base), adapter)(ids).logits
    start = len(tokenizer.encode(prompt))
    expected = sum(logits[0, at - 1].log_softmax(0)[ids[0, at]].item() for at in range(start, ids.shape[1]))

    model = EmbeddedModel.load(adapter, base, tmp_path)
    reply = await model.reply([Message("system", "Chart"), Message("user", "what now?")], 30)
    assert math.log(reply.probability) == pytest.approx(expected, abs=1e-4)
    assert (reply.prompt_tokens, reply.completion_tokens) == (start, ids.shape[1] - start)


def test_an_adapter_is_three_files_in_half_precision_with_no_path(adapter, base):
    files = {path.name: path.read_bytes() for path in adapter.iterdir()}
    assert set(files) == {"manifest.json", "adapter_config.json", "adapter_model.safetensors"}
    assert not any(base.parent.name.encode() in content for content in files.values())
    assert {w.dtype.name for w in load_file(adapter / "adapter_model.safetensors").values()} == {"float16"}
    manifest = AdapterManifest.read(adapter)
    assert (manifest.seed, manifest.examples, manifest.examples_seen) == (3, 2, 80)


@pytest.mark.parametrize("family", ["llama", "qwen3", "granite"])
def test_a_flat_batch_gives_the_loss_and_gradients_of_its_examples_one_by_one(family):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    from chartside_evals.training.flat_batches import FLAT_ATTENTION, flatten_batch

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = AutoConfig.for_model(family, vocab_size=9, num_hidden_layers=2, initializer_range=0.3, **sizes)
    if family == "granite":
        config.update({"attention_multiplier": 0.1, "logits_scaling": 4.0, "residual_multiplier": 0.22})
    model = AutoModelForCausalLM.from_config(config).train()
    examples = [([1, 2, 3], [4, 5]), ([1, 2, 3], [6]), ([1, 2, 7, 3, 3], [4, 8, 5]), ([2], [3, 5])]
    loss = sum(
        model(torch.tensor([p + r]), labels=torch.tensor([[-100] * len(p) + r])).loss * len(r)
        for p, r in examples
    )
    expected = torch.autograd.grad(loss, list(model.parameters()))

    model.set_attn_implementation(FLAT_ATTENTION)
    batch = flatten_batch([{"prompt": p, "reply": r} for p, r in examples])
    assert batch["input_ids"].tolist() == [[1, 2, 3, 4, 7, 3, 3, 4, 8, 2, 3]]
    labels = batch.pop("labels")
    logits = model(**batch, use_cache=False).logits[0]
    flat_loss = torch.nn.functional.cross_entropy(logits, labels, reduction="sum")
    torch.testing.assert_close(flat_loss, loss)
    gradients = torch.autograd.grad(flat_loss, list(model.parameters()))
    torch.testing.assert_close(gradients, expected, atol=1e-3, rtol=1e-3)


def test_a_batch_is_split_whole_into_passes_that_fit():
    from chartside_evals.training.flat_batches import count_tokens, group_by_length

    chance = random.Random(0)
    for _ in range(200):
        batch = [{"prompt": [n] * chance.randint(1, 99), "reply": [n]} for n in range(chance.randint(1, 12))]
        groups = list(group_by_length(batch, count_tokens, limit := chance.randint(100, 1200)))
        assert sorted((each for group in groups for each in group), key=lambda each: each["reply"]) == batch
        assert all(len(group) * max(map(count_tokens, group)) <= limit for group in groups)
        assert (len(groups) == 1) == (len(batch) * max(map(count_tokens, batch)) <= limit)


def test_a_batch_in_several_passes_trains_what_one_pass_does(base, examples, tmp_path, monkeypatch):
    from chartside_evals.training import sft

    sizes, flatten = [], sft.flatten_batch
    monkeypatch.setattr(sft, "flatten_batch", lambda group: sizes.append(len(group)) or flatten(group))
    monkeypatch.setattr("chartside_evals.training.learner.has_bf16", lambda: False)
    monkeypatch.setattr("chartside_evals.training.base_model.has_bf16", lambda: False)
    weights = []
    for max_tokens in (100, 50):
        out = tmp_path / str(max_tokens)
        train_sft(examples, out, recipe(epochs=3, max_tokens=max_tokens), base=base)
        weights.append(load_file(out / "adapter_model.safetensors"))
    assert sizes == [2] * 3 + [1] * 6
    for name, whole in weights[0].items():
        assert np.linalg.norm(weights[1][name] - whole) < 0.02 * np.linalg.norm(whole)


def test_only_the_last_message_and_its_end_are_learned(base, tmp_path):
    from transformers import AutoTokenizer

    from chartside_evals.training.data.examples import Conversations
    from chartside_evals.training.sft import tokenize_examples

    turns = [("user", "k?"), ("assistant", "print(1)"), ("tool", "1"), ("assistant", "answer(x)")]
    conversations = Conversations(tmp_path, "", {1: [Message(*turn) for turn in turns]})
    tokenizer = AutoTokenizer.from_pretrained(base)
    [tokens] = tokenize_examples(conversations, tokenizer, 100)
    assert tokenizer.decode(tokens["reply"]) == "answer(x)<|im_end|>"
    assert tokenizer.decode(tokens["prompt"]).endswith("tool\n1<|im_end|>\n<|im_start|>assistant\n")


def test_a_time_budget_ends_the_run(base, examples, tmp_path):
    brief = recipe(minutes=1e-9, activation_checkpointing=True)
    assert train_sft(examples, tmp_path, brief, base=base).examples_seen == 2


def test_the_learning_rate_is_spent_by_whichever_limit_is_nearer():
    from rich.progress import Progress

    from chartside_evals.training.learner import ProgressCallback

    callback = ProgressCallback("run", 1000, recipe(minutes=10), Progress(), "loss")
    assert [callback.learning_rate_factor(step) for step in (14, 200, 650, 1000)] == pytest.approx(
        [0.5, 1, 0.5, 0]
    )
    callback.seconds = 390
    assert callback.learning_rate_factor(200) == pytest.approx(0.5)


def test_an_interrupted_run_resumes_to_the_same_adapter(adapter, base, examples, tmp_path):
    from torch.optim.optimizer import register_optimizer_step_post_hook

    steps = []

    def interrupt_the_thirtieth(*_):
        steps.append(None)
        if len(steps) == 30:
            raise KeyboardInterrupt

    often = recipe(checkpoint_minutes=1e-9)
    with register_optimizer_step_post_hook(interrupt_the_thirtieth):
        with pytest.raises(KeyboardInterrupt):
            train_sft(examples, tmp_path, often, base=base, seed=3)
        with pytest.raises(BadInput, match="other examples or settings"):
            train_sft(examples, tmp_path, often, base=base, seed=4)
        train_sft(examples, tmp_path, often, base=base, seed=3)
    assert len(steps) == 41
    resumed = load_file(tmp_path / "adapter_model.safetensors")
    for name, weight in load_file(adapter / "adapter_model.safetensors").items():
        np.testing.assert_allclose(resumed[name], weight, atol=2e-3)


def test_training_can_go_on_from_an_adapter(adapter, base, examples, tmp_path):
    gently = recipe(epochs=2, learning_rate=1e-4)
    train_sft(examples, tmp_path, gently, base=base, start_from=adapter, seed=5)
    first, second = AdapterManifest.read(tmp_path).stages
    assert (first.seed, first.recipe["epochs"], first.examples_seen, first.started_from) == (3, 40, 80, None)
    assert (second.seed, second.recipe["epochs"], second.examples_seen) == (5, 2, 4)
    assert second.started_from == sha256_of(adapter / "adapter_model.safetensors")
    before, after = (load_file(folder / "adapter_model.safetensors") for folder in (adapter, tmp_path))
    assert 0 < max(abs(after[name] - before[name]).max() for name in before) < 1e-3


def test_an_adapter_of_another_rank_or_base_is_not_gone_on_from(adapter, base, examples, tmp_path):
    with pytest.raises(BadInput, match="rank"):
        train_sft(examples, tmp_path, recipe(rank=4), base=base, start_from=adapter)
    with pytest.raises(BadInput, match="other weights"):
        train_sft(examples, tmp_path, RECIPE, base=write_base(tmp_path / "other", 1), start_from=adapter)


def test_a_base_with_no_chat_template_is_refused_with_the_file_to_copy(base, examples, tmp_path):
    bare = shutil.ignore_patterns("tokenizer_config.json", "*.jinja")
    with pytest.raises(BadInput, match=r"tokenizer_config\.json"):
        train_sft(examples, tmp_path / "out", RECIPE, base=shutil.copytree(base, tmp_path / "b", ignore=bare))


def test_a_finished_adapter_is_not_overwritten(adapter, base, examples):
    with pytest.raises(BadInput, match="already holds an adapter"):
        train_sft(examples, adapter, RECIPE, base=base)


@pytest.mark.parametrize(
    ("question", "problem"), [("z" * 200, "max_tokens"), ("<|im_end|>", "special token")]
)
def test_an_example_that_cannot_be_learned_is_named_by_its_line(base, tmp_path, question, problem):
    examples = write_examples(tmp_path / "examples.jsonl", PROGRAMS | {question: "answer(x)"})
    with pytest.raises(BadInput, match=f"line 3: .*{problem}"):
        train_sft(examples, tmp_path / "out", RECIPE, base=base)


def test_without_the_extra_the_error_says_how_to_install_it():
    script = (
        "import sys; sys.modules['trl'] = None\n"
        "from chartside_evals.training.launch import train_sft; train_sft(None, None, None)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "BadInput: Training needs trl. Install Chartside with its `train` extra" in result.stderr
