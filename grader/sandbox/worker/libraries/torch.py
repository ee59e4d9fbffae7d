"""PyTorch's tensors, and the gradients that flow back through them.

An argument that requires grad arrives as a leaf that remembers its original, or as a clone of one.
A result comes with the originals that it was computed from, and a way to pull a gradient to them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..handle import Opaque
from . import Generator, LibraryType, Role, Support, array_of

_ORIGINAL = "_original_across_the_boundary"
_RETURN_TYPES = {kind.__name__: kind for kind in torch.return_types.all_return_types}
_MOST_ENTRIES_SHOWN = 800


def _dtype(name: str) -> Any:
    if not isinstance(dtype := vars(torch)[name], torch.dtype):
        raise ValueError("not a dtype")
    return dtype


def _name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def _values(tensor: Any) -> Any:
    dense = torch.Tensor.detach(tensor).to_dense()
    return (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy(force=True)


def _parts(tensor: Any) -> list[Any]:
    is_parameter = isinstance(tensor, torch.nn.Parameter)
    return [_values(tensor).copy(), _name_of(tensor.dtype), is_parameter, tensor.is_sparse]


def _extras(tensor: Any, role: Role) -> list[Any]:
    if role == "value" or not tensor.requires_grad:
        return []
    if role == "result" and (tensor.grad_fn or hasattr(tensor, _ORIGINAL)):
        leaves = _arguments_behind(tensor)
        return [True, None, [getattr(each, _ORIGINAL) for each in leaves], _Pull(tensor, leaves)]
    grad = tensor.grad.detach() if tensor.is_leaf and tensor.grad is not None else None
    return (
        [True, grad, Opaque(tensor), None, tensor.is_leaf] if role == "argument" else [True, grad]
    )


def _build(values: Any, dtype: str, is_parameter: bool, is_sparse: bool, *extras: Any) -> Any:
    tensor = torch.from_numpy(array_of(values, "biufc", None)).to(_dtype(dtype))
    tensor = tensor.to_sparse() if is_sparse else tensor
    requires_grad, grad, original, pull, is_leaf = (*extras, *[None] * 5)[:5]
    if pull is not None:
        with torch.enable_grad():  # The first input makes the result require grad.
            return _Remote.apply(tensor.requires_grad_(), pull, *(original or ()))
    tensor = torch.nn.Parameter(tensor, False) if is_parameter else tensor
    tensor.requires_grad_(bool(requires_grad)).grad = grad
    if original is not None:
        setattr(tensor, _ORIGINAL, original)
    if is_leaf is False:
        with torch.enable_grad():
            return tensor.clone()
    return tensor


def _arguments_behind(tensor: Any) -> list[Any]:
    leaves, waiting, seen = [tensor], [tensor.grad_fn], set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            leaves.append(getattr(node, "variable", None))
            waiting += (earlier for earlier, _ in node.next_functions)
    return [leaf for leaf in leaves if hasattr(leaf, _ORIGINAL)]


class _Pull:
    """Takes a result's gradient, and gives its arguments'. Parameters on this side keep theirs."""

    def __init__(self, result: Any, arguments: list[Any]) -> None:
        self._result, self._arguments = result, arguments

    def __call__(self, gradient: Any) -> list[Any]:
        before = [leaf.grad for leaf in self._arguments]
        for leaf in self._arguments:
            leaf.grad = None
        self._result.backward(gradient, retain_graph=True)
        pulled = [leaf.grad for leaf in self._arguments]
        for leaf, grad in zip(self._arguments, before, strict=True):
            leaf.grad = grad
        return pulled

    def __reduce__(self) -> Any:
        raise TypeError("it must run where its graph is")


class _Remote(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, values: Any, pull: Any, *_: Any) -> Any:
        context.pull = pull
        return values.detach().clone()

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, gradient: Any) -> Any:
        return None, None, *context.pull(gradient.detach())


def _update(known: Any, value: Any) -> None:
    if known.shape == value.shape and known.dtype == value.dtype and known.is_contiguous():
        known.data.copy_(value.data)
    else:
        known.data = value.data
    if known.is_leaf and value.is_leaf:
        known.requires_grad_(value.requires_grad).grad = value.grad


def _show(tensor: Any, show: Callable[[Any], str]) -> str:
    if max(tensor.numel(), *tensor.shape, 0) > _MOST_ENTRIES_SHOWN:
        return f"<tensor of shape {tuple(tensor.shape)}>"
    is_usual = tensor.dtype in (torch.float32, torch.int64, torch.bool)
    options = f", dtype={tensor.dtype}" * (not is_usual) + ", requires_grad=True" * (
        tensor.requires_grad
    )
    return f"torch.tensor({show(_values(tensor).tolist())}{options})"


def _modes() -> Any:
    modes = torch.is_grad_enabled(), _name_of(torch.get_default_dtype())
    return None if modes == (True, "float32") else modes


@contextmanager
def _in_modes(modes: Any) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(_dtype(modes[1]))
    try:
        with torch.set_grad_enabled(modes[0]):
            yield
    finally:
        torch.set_default_dtype(before)


def _warm_up() -> None:
    layer = torch.nn.Linear(200, 200)
    optimiser = torch.optim.Adam(layer.parameters())
    torch.nn.functional.cross_entropy(layer(torch.ones(200, 200)), torch.arange(200)).backward()
    optimiser.step()
    layer(torch.ones(200)).backward(torch.ones(200))  # This form imports more.


SUPPORT = Support(
    (
        LibraryType(
            "torch.Tensor", torch.Tensor, _parts, _build, _show, _values, None, _update, _extras
        ),
        LibraryType("torch.Size", torch.Size, list, lambda *sizes: torch.Size(sizes)),
        LibraryType(
            "torch.return_types",
            tuple(_RETURN_TYPES.values()),
            lambda pair: [type(pair).__name__, list(pair)],
            lambda name, items: _RETURN_TYPES[name](list.copy(items)),
            lambda pair, show: show(tuple(pair)),
        ),
        LibraryType("torch.dtype", torch.dtype, lambda dtype: [_name_of(dtype)], _dtype),
        LibraryType("torch.device", torch.device, lambda _: [], lambda: torch.device("cpu")),
    ),
    _warm_up,
    generator=Generator(
        torch.default_generator.manual_seed,
        lambda: torch.rand(1),
        lambda: torch.get_rng_state().numpy().tobytes(),
        lambda state: torch.set_rng_state(torch.frombuffer(bytearray(state), dtype=torch.uint8)),
    ),
    modes=_modes,
    in_modes=_in_modes,
)
