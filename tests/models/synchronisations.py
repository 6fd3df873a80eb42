"""Counting, on a CPU, the calls at which the host would wait for a GPU."""

from collections import Counter

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves
from torch.utils.weak import WeakIdKeyDictionary

_READS = {"item", "tolist", "numpy", "__array__", "__bool__", "__int__", "__float__", "__index__", "equal", "allclose"}
_SHAPED_BY_VALUES = {"nonzero", "argwhere", "masked_select", "unique", "unique_consecutive", "bincount"}


class Synchronisations(TorchFunctionMode):
    """Follows which tensors would lie on a GPU, and counts the calls that would wait for it, by their names.

    Those tensors are the parameters, what is made with a `device` or moved `to` one, and all that comes from them.
    The host waits when it reads one, when a result's shape depends on one's values, and for each copy in either
    direction that is not `non_blocking`. A list or a host's tensor that indexes a device's tensor is such a copy.

        with Synchronisations() as waits:
            ...
        assert waits.total == 3, waits.counts
    """

    def __init__(self):
        super().__init__()
        self.counts, self.downloaded_bytes, self._on_device = Counter(), 0, WeakIdKeyDictionary()

    @property
    def total(self):
        return self.counts.total()

    def is_on_device(self, value):
        return isinstance(value, torch.nn.Parameter) or (isinstance(value, torch.Tensor) and value in self._on_device)

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = options or {}, getattr(function, "__name__", "")
        result = function(*arguments, **options)
        if name in ("to", "cpu"):
            return self._moved(name, result, arguments, options)
        is_touched = any(map(self.is_on_device, tree_leaves((arguments, options))))
        is_placed = options.get("device") not in (None, "cpu")
        is_upload = name in ("tensor", "as_tensor") and is_placed and not is_touched
        if is_upload or name == "new_tensor" or (is_touched and self._waits(name, arguments, options)):
            self.counts[name] += 1
        if is_touched or is_placed:
            self._on_device.update({own: True for own in tree_leaves(result) if isinstance(own, torch.Tensor)})
        return result

    def _moved(self, name, result, arguments, options):
        was_there = is_there = self.is_on_device(arguments[0])
        for target in (*arguments[1:], options.get("device"), "cpu" if name == "cpu" else None):
            if isinstance(target, torch.Tensor):
                is_there = self.is_on_device(target)
            elif isinstance(target, torch.device | str):
                is_there = target != "cpu"  # a model's device is a torch.device, even if that is the CPU
        if is_there != was_there:
            result = result.view_as(result)
            self.counts["upload" if is_there else "download"] += not options.get("non_blocking")
            self.downloaded_bytes += 0 if is_there else result.nbytes
        if is_there:
            self._on_device[result] = True
        return result

    def _waits(self, name, arguments, options):
        if name in ("__getitem__", "__setitem__"):
            indices = arguments[1] if isinstance(arguments[1], tuple) else (arguments[1],)
            tensors = [own for own in indices if isinstance(own, torch.Tensor)]
            is_from_host = any(isinstance(own, list) for own in indices) or not all(map(self.is_on_device, tensors))
            is_copy = name == "__setitem__" and self._crosses(arguments[0], arguments[2])
            return is_from_host or is_copy or any(own.dtype == torch.bool for own in tensors)
        if name == "copy_":
            return self._crosses(*arguments[:2]) and not options.get("non_blocking")
        return name in _READS | _SHAPED_BY_VALUES

    def _crosses(self, target, source):
        return isinstance(source, torch.Tensor) and self.is_on_device(target) != self.is_on_device(source)
