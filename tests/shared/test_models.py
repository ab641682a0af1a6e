"""Building a model, and the queue in front of it."""

import asyncio
import copy
import json
import os
import stat
import sys
import threading

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import DebertaV2Config, DebertaV2ForQuestionAnswering, PreTrainedTokenizerFast

from services.reader.builders import SpanLogits
from shared.errors import Unavailable
from shared.models.adapters import merge_adapter
from shared.models.batching import Batcher
from shared.models.deberta import streamline
from shared.models.export import export
from shared.models.model import Model
from shared.models.priority import NICENESS
from shared.models.recipes import Recipe, built
from shared.models.smoothing import smooth
from shared.models.vocabulary import in_our_scripts, prune
from shared.settings import Settings
from shared.training.lora import add_adapter, save_adapter

PIECES = ["<unk>", "▁мир", "▁", "м", "и", "р", "▁the", "▁물", "漢字", *"abcdefghijklmnopqrstuvwxyz", "<mask>"]


@pytest.fixture
def tokenizer():
    made = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=0))
    made.pre_tokenizer = pre_tokenizers.Metaspace()
    made.add_special_tokens(["<mask>"])
    return made


@pytest.fixture
def base(tokenizer, tmp_path):
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path / "base")
    return tmp_path / "base"


@pytest.fixture
def deberta():
    """A small DeBERTa-v3 whose first feed-forward layer has one huge unit, as the real ones do."""
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=len(PIECES),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.2,
        relative_attention=True,
        position_buckets=16,
        max_position_embeddings=64,
        position_biased_input=False,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
    )
    network = SpanLogits(DebertaV2ForQuestionAnswering(config)).eval().requires_grad_(False)
    layer = network.model.deberta.encoder.layer[0]
    layer.intermediate.dense.bias[0], layer.output.dense.weight[:, 0] = 400, 0
    return network


def batch(*lengths):
    mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
    return torch.randint(1, len(PIECES), mask.shape) * mask, mask


@pytest.mark.parametrize("first_token_only", [False, True])
@pytest.mark.parametrize("lengths", [(1,), (9, 4), (90, 30)])
def test_a_streamlined_and_smoothed_deberta_gives_the_same_outputs(deberta, base, lengths, first_token_only):
    ids, mask = batch(*lengths)
    compared = 1 if first_token_only else min(lengths)
    expected = deberta(ids, mask)[:, :compared]
    streamline(deberta.model, first_token_only=first_token_only)
    smooth(deberta, base)
    np.testing.assert_allclose(deberta(ids, mask)[:, :compared], expected, atol=1e-3)


def test_smoothing_keeps_an_exported_model_near_the_original(deberta, base, tmp_path):
    ids, mask = batch(40, 25)

    def error(name, network):
        (folder := tmp_path / name).mkdir()
        export(network, base, folder)
        assert len({stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()}) == 1
        served = Model(folder, 1).run_now([ids[0].tolist(), ids[1, :25].tolist()])
        return np.abs(np.stack(served) - deberta(ids, mask).numpy())[:, :25].mean()

    network = copy.deepcopy(deberta)
    streamline(network.model)
    plain = error("plain-1", network)
    smooth(network, base)
    assert error("smooth-1", network) < plain / 3


def test_a_pruned_tokenizer_points_at_the_same_vectors_and_spells_out_other_scripts(tokenizer):
    parsed = json.loads(tokenizer.to_str())
    rows = prune(parsed, in_our_scripts)
    pruned, text = Tokenizer.from_str(json.dumps(parsed)), "the 물漢字 a<mask>"
    assert [rows[number] for number in pruned.encode(text).ids] == tokenizer.encode(text).ids
    assert pruned.encode("мир").tokens == ["▁", "м", "и", "р"]


def test_a_failed_build_says_why_and_is_not_started_again_at_once(tmp_path, caplog):
    caplog.set_level("INFO")
    for _ in range(2):
        with pytest.raises(Unavailable, match=r"model broken is not available.*no_such_builder"):
            built(Recipe("broken", "", "no_such_builder:build"), Settings(cache_dir=str(tmp_path)))
    assert caplog.messages == ["building model"]


def test_a_saved_adapter_merges_to_the_trained_model(tmp_path):
    def network():
        torch.manual_seed(0)
        return torch.nn.ModuleDict({"body": torch.nn.Linear(600, 700), "head": torch.nn.Linear(700, 3)})

    trained, merged, x = network(), network(), torch.randn(5, 600)
    add_adapter(trained, 8, whole=["head"])
    for parameter in trained.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter) * parameter.requires_grad
    save_adapter(trained, tmp_path / "adapter.safetensors")
    merge_adapter(merged, tmp_path / "adapter.safetensors")
    np.testing.assert_allclose(*(m["head"](m["body"](x)).detach() for m in (merged, trained)), atol=0.02)


async def test_what_waits_is_batched_urgent_first_and_a_bad_input_fails_alone():
    batches = []

    def run(items):
        batches.append(items)
        return [12 // item for item in items]

    batcher = Batcher("test", run, tokens=lambda _: 1, max_tokens=3, threads=1)
    calls = [
        batcher.run([1]),
        batcher.run([6], background=True),
        batcher.run([2]),
        batcher.run([0]),
        batcher.run([3, 4]),
    ]
    first, background, second, bad, last = await asyncio.gather(*calls, return_exceptions=True)
    assert (first, background, second, last) == ([12], [2], [6], [4, 3])
    assert isinstance(bad, ZeroDivisionError)
    assert batches == [[1, 2, 0], [1], [2], [0], [3, 4], [6]]


async def test_what_waits_is_shared_evenly_among_the_threads():
    batcher = Batcher("test", lambda items: [len(items)] * len(items), tokens=len, max_tokens=99, threads=2)
    assert await asyncio.gather(*(batcher.run(["a"]) for _ in range(8))) == [[4]] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps a priority for each thread.")
async def test_background_work_has_a_low_priority_and_holds_up_nothing_urgent():
    started, gate, usual = threading.Event(), threading.Event(), os.getpriority(os.PRIO_PROCESS, 0)

    def run(waits):
        started.set()
        return [(not wait or gate.wait(30)) and os.getpriority(os.PRIO_PROCESS, 0) for wait in waits]

    batcher = Batcher("test", run, tokens=lambda _: 1, max_tokens=1, threads=1)
    slow = asyncio.create_task(batcher.run([True], background=True))
    await asyncio.to_thread(started.wait)
    assert await batcher.run([False]) == [usual]
    gate.set()
    assert await slow == [max(NICENESS, usual)]
