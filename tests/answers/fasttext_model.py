"""Writes a fastText classifier in its binary format, since fasttext-predict cannot train one."""

import struct

import numpy as np


def write_fasttext(path, words_by_label, kind=3):
    """Each word votes for its label, and the end of the line a little for the first."""
    labels = [f"__label__{label}" for label in words_by_label]
    votes = {word: index for index, words in enumerate(words_by_label.values()) for word in words.split()}
    words, width = ["</s>", *votes], len(labels)
    identity = np.eye(width, dtype="<f4")
    inputs = np.vstack([identity[0] / 100, identity[list(votes.values())]])
    with path.open("wb") as file:
        file.write(struct.pack("<2i", 793712314, 12))
        # dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn, lrUpdateRate, t
        file.write(struct.pack("<12id", width, 5, 1, 1, 5, 1, 3, kind, 0, 0, 0, 100, 1e-4))
        file.write(struct.pack("<3i2q", len(words) + len(labels), len(words), len(labels), 100, -1))
        for entry in [*words, *labels]:
            file.write(entry.encode() + b"\0" + struct.pack("<qb", 1, entry in labels))
        for matrix in (inputs, identity * 10):
            file.write(struct.pack("<?2q", False, *matrix.shape) + matrix.tobytes())
    return path
