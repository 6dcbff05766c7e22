"""Helpers that write vector (SIMD) instructions, since numba will not keep a tile in registers.

These classes run once, at compile time, and emit portable LLVM code. They use numba's internals;
if those change, `fallback.py` falls back to NumPy. numba's cache does not notice a change to this
file, so delete the cache in `__pycache__` after making one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

Value: TypeAlias = Any  # a value in the emitted code

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
HAS_AVX512 = "+avx512f" in _FEATURES
LANES = 16 if HAS_AVX512 else 8 if "+avx" in _FEATURES else 4
REGISTERS = 32 if HAS_AVX512 or "+neon" in _FEATURES else 16

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR, _INDICES = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT, LANES)


class Emitter:
    """Arithmetic on vectors of `LANES` float32 numbers."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def call(self, name: str, result: ir.Type, *arguments: Value, **options: Any) -> Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments, **options)

    def constant(self, number: float) -> Value:
        return _VECTOR([number] * LANES)

    def broadcast(self, scalar: Value) -> Value:
        empty = ir.VectorType(scalar.type, LANES)(ir.Undefined)
        first = self.builder.insert_element(empty, scalar, _INT(0))
        return self.builder.shuffle_vector(first, empty, _INDICES([0] * LANES))

    def first_lanes(self, count: Value) -> Value:
        """A mask for the end of a row, where a whole vector would reach past it."""
        limit = self.broadcast(self.builder.trunc(count, _INT))
        return self.builder.icmp_signed("<", _INDICES(list(range(LANES))), limit)

    def multiply_add(self, a: Value, b: Value, c: Value) -> Value:
        return self.call(f"fmuladd.v{LANES}f32", _VECTOR, a, b, c)

    def inverse_root(self, a: Value) -> Value:
        """1/√a, with a relative error below 4e-4."""
        if HAS_AVX512:
            return self.call("x86.avx512.rsqrt14.ps.512", _VECTOR, a, a, ir.IntType(16)(-1))
        if LANES == 8:
            return self.call("x86.avx.rsqrt.ps.256", _VECTOR, a)
        root = self.call(f"sqrt.v{LANES}f32", _VECTOR, a, fastmath=("fast",))
        return self.builder.fdiv(self.constant(1), root, flags=("fast",))

    def totals(self, vectors: list[Value]) -> list[Value]:
        """The sum of each vector's lanes. Summing two vectors at a time halves the shuffles."""
        count, run = len(vectors), LANES
        while run > 1:
            run //= 2
            low = [lane for lane in range(2 * LANES) if lane // run % 2 == 0]
            halves = _INDICES(low), _INDICES([lane + run for lane in low])
            vectors = [
                self.builder.fadd(*(self.builder.shuffle_vector(a, b, half) for half in halves))
                for a, b in zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False)
            ]
        places = (divmod(index, LANES) for index in range(count))
        return [self.builder.extract_element(vectors[i], _INT(lane)) for i, lane in places]

    def transposed(self, vectors: list[Value]) -> list[Value]:
        """The columns of a square whose rows are `vectors`, by swapping ever larger blocks."""
        vectors, run = list(vectors), 1
        while run < LANES:
            low = [lane + (LANES - run if lane & run else 0) for lane in range(LANES)]
            halves = _INDICES(low), _INDICES([lane + run for lane in low])
            for i in (i for i in range(LANES) if not i & run):
                a, b = vectors[i], vectors[i + run]
                vectors[i], vectors[i + run] = (
                    self.builder.shuffle_vector(a, b, half) for half in halves
                )
            run *= 2
        return vectors

    def variable(self, start: Value) -> Value:
        """The address of a variable, which the compiler keeps in a register."""
        return cgutils.alloca_once_value(self.builder, start)

    def zeros(self, count: int) -> list[Value]:
        return [self.variable(self.constant(0)) for _ in range(count)]

    def add_product(self, total: Value, a: Value, b: Value) -> None:
        self.builder.store(self.multiply_add(a, b, self.builder.load(total)), total)

    @contextmanager
    def loop(self, start: Value, stop: Value, step: int = 1) -> Iterator[Value]:
        with cgutils.for_range_slice(self.builder, start, stop, stop.type(step)) as (index, _):
            yield index


class Cursor:
    """A position in a float32 matrix. Vector access needs the matrix's rows to be contiguous."""

    def __init__(self, emit: Emitter, address: Value, strides: list[Value]) -> None:
        self.emit, self.builder, self.address, self.strides = emit, emit.builder, address, strides

    @classmethod
    def at_start(cls, emit: Emitter, array: Any, contiguous_rows: bool = True) -> "Cursor":
        down, across = cgutils.unpack_tuple(emit.builder, array.strides)
        return cls(emit, array.data, [down, down.type(4) if contiguous_rows else across])

    def __getitem__(self, steps: tuple[Value, Value]) -> "Cursor":
        """The position that is `steps` rows down and columns across from this one."""
        address = self.builder.bitcast(self.address, cgutils.voidptr_t)
        for step, stride in zip(steps, self.strides, strict=True):
            count = stride.type(step) if isinstance(step, int) else step
            address = self.builder.gep(address, [self.builder.mul(count, stride)])
        return Cursor(self.emit, address, self.strides)

    def _pointer(self, kind: ir.Type) -> Value:
        return self.builder.bitcast(self.address, kind.as_pointer())

    def load_scalar(self) -> Value:
        return self.builder.load(self._pointer(_FLOAT))

    def store_scalar(self, scalar: Value) -> None:
        self.builder.store(scalar, self._pointer(_FLOAT))

    def load(self, mask: Value = None) -> Value:
        pointer = self._pointer(_VECTOR)
        if mask is None:
            return self.builder.load(pointer, align=4)
        name = f"masked.load.v{LANES}f32.p0"
        return self.emit.call(name, _VECTOR, pointer, _INT(4), mask, self.emit.constant(0))

    def store(self, vector: Value, mask: Value = None) -> None:
        pointer = self._pointer(_VECTOR)
        if mask is None:
            self.builder.store(vector, pointer, align=4)
        else:
            name = f"masked.store.v{LANES}f32.p0"
            self.emit.call(name, ir.VoidType(), vector, pointer, _INT(4), mask)

    def prefetch(self, cache: int = 1) -> None:
        """Ask for this position in that level of `cache`. It is harmless outside the matrix."""
        read, keep, data = _INT(0), _INT(4 - cache), _INT(1)
        self.emit.call("prefetch.p0", ir.VoidType(), self._pointer(_FLOAT), read, keep, data)


def tile(write: Callable[..., None], **shape: int) -> Any:
    """Make `write`, which emits one tile's instructions, callable from a compiled loop."""

    @intrinsic
    def emitted(typing_context: Any, operands: Any, place: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Value:
            def unpack(kinds: Any, packed: Value) -> list[Value]:
                items = [(kind, builder.extract_value(packed, i)) for i, kind in enumerate(kinds)]
                return [
                    context.make_array(kind)(context, builder, item)
                    if isinstance(kind, types.Array)
                    else item
                    for kind, item in items
                ]

            arguments = [*unpack(operands, values[0]), *unpack(place, values[1])]
            write(Emitter(builder), *arguments, **shape)
            return context.get_dummy_value()

        return types.void(operands, place), generate

    return emitted
