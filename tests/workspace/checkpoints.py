"""Checkpoints of a tiny decoder, laid out as a Trainer leaves them."""

import json
import shutil

import torch
from safetensors.torch import load_file, save_file


def save_checkpoint(source, folder, seed=0, losses=None):
    """Copies the model, and moves its weights by noise that depends on the seed and on the folder's step."""
    shutil.copytree(source.location, folder, dirs_exist_ok=True)
    noise = torch.Generator().manual_seed(1000 * seed + int("".join(filter(str.isdecimal, folder.name)) or 0))
    weights = load_file(folder / "model.safetensors")
    moved = {name: own + 0.05 * torch.randn(own.shape, generator=noise) for name, own in weights.items()}
    save_file(moved, folder / "model.safetensors", {"format": "pt"})
    if losses is not None:
        history = [{"step": step, "loss": loss} for step, loss in losses.items()]
        (folder / "trainer_state.json").write_text(json.dumps({"log_history": history}))
    return folder


def write_texts(folder, **texts):
    (folder / "held-out").mkdir(exist_ok=True)
    for language, lines in texts.items():
        (folder / "held-out" / f"{language}.txt").write_text("\n".join(lines), encoding="utf-8")
