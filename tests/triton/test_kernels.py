"""Triton's AMD backend, unmodified, gives on kfdrt what NumPy does on the host."""

import ctypes
import os
import re
import tempfile
import unittest

import numpy as np
import triton
import triton.language as tl
from numpy.testing import assert_allclose, assert_array_equal

from gpu import Array, call

FP8_FORMATS = [(tl.float8e4b8, "fp8"), (tl.float8e5b16, "bf8")]


@triton.jit
def scale_and_add(x, y, out, factor, count, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < count
    tl.store(out + i, factor * tl.load(x + i, inside) + tl.load(y + i, inside), inside)


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    j = tl.arange(0, BLOCK)
    at = tl.program_id(0) * columns + j
    row = tl.load(x + at, j < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + at, powers / tl.sum(powers, axis=0), j < columns)


@triton.jit
def matmul(a, b, c, N, K, TILE: tl.constexpr, STEP: tl.constexpr, PRECISION: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    j = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, K, STEP):
        k = start + tl.arange(0, STEP)
        left = tl.load(a + i * K + k[None, :])
        right = tl.load(b + k[:, None] * N + j)
        total = tl.dot(left, right, total, input_precision=PRECISION, out_dtype=total.dtype)
    tl.store(c + i * N + j, total)


@triton.jit
def convert(x, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i).to(out.dtype.element_ty))


@triton.jit
def show(x, BLOCK: tl.constexpr):
    tl.device_print("x", tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)))


def small_floats(dtype):
    """The value of each of the 256 codes of one of gfx942's 8-bit formats."""
    codes = np.arange(128)
    exponent, fraction = np.divmod(codes, 2**dtype.fp_mantissa_width)
    digits = (exponent > 0) + fraction / 2**dtype.fp_mantissa_width
    sizes = digits * 2.0 ** (np.maximum(exponent, 1) - dtype.exponent_bias)
    return np.concatenate([sizes, [np.nan], -sizes[1:]]).astype(np.float32)


class Kernels(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)

    def assert_uses(self, kernel, instruction):
        self.assertTrue(re.search(instruction, kernel.asm["amdgcn"]), f"no {instruction}")

    def multiply(self, a, b, expected, instruction, precision="ieee", tile=64):
        (m, n), k = expected.shape, a.host.shape[1]
        c = Array(np.zeros_like(expected))
        kernel = matmul[m // tile, n // tile](a, b, c, n, k, tile, 32, precision)
        self.assert_uses(kernel, instruction)
        assert_array_equal(c.read(), expected)

    def factors(self):
        """Small integers, whose products and sums are exact in every format."""
        return self.random.integers(-7, 8, (128, 96)), self.random.integers(-7, 8, (96, 64))

    def test_element_wise(self):
        count = 10_001
        x, y = self.random.standard_normal((2, count + 99), np.float32)
        out = Array(np.zeros_like(x))
        scale_and_add[(triton.cdiv(count, 1024),)](Array(x), Array(y), out, 4.0, count, 1024)
        assert_array_equal(out.read(), np.where(np.arange(x.size) < count, 4 * x + y, 0))

    def test_softmax(self):
        x = 5 * self.random.standard_normal((37, 781), np.float32)
        out = Array(np.zeros_like(x))
        softmax[(len(x),)](Array(x), out, x.shape[1], 1024)
        powers = np.exp(x.astype(np.float64))
        assert_allclose(out.read(), powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)

    def test_dot(self):
        a, b = self.factors()
        for source, result, instruction, options in [
            (np.float16, np.float32, "v_mfma_f32_32x32x8_f16", {}),
            (np.float16, np.float32, "v_mfma_f32_16x16x16_f16", {"tile": 16}),
            (np.float32, np.float32, "v_mfma_f32_32x32x2_f32", {}),
            (np.float32, np.float32, "v_mfma_f32_32x32x4_xf32", {"precision": "tf32"}),
            (np.float64, np.float64, "v_mfma_f64_16x16x4_f64", {}),
            (np.int8, np.int32, "v_mfma_i32_32x32x16_i8", {}),
        ]:
            with self.subTest(instruction):
                factors = Array(a.astype(source)), Array(b.astype(source))
                self.multiply(*factors, (a @ b).astype(result), instruction, **options)

    def test_dot_of_bfloat16(self):
        a, b = (x.astype(np.float32) for x in self.factors())
        halves = (Array((x.view(np.uint32) >> 16).astype(np.uint16), tl.bfloat16) for x in (a, b))
        self.multiply(*halves, a @ b, "v_mfma_f32_32x32x8_bf16")

    def test_dot_of_fp8(self):
        # Triton 3.6 picks the wrong instruction for factors of different formats, so none is tried.
        a, b = (x.astype(np.float32) for x in self.factors())
        for dtype, name in FP8_FORMATS:
            with self.subTest(name):
                codes = ((x[..., None] == small_floats(dtype)).argmax(-1) for x in (a, b))
                factors = (Array(x.astype(np.uint8), dtype) for x in codes)
                self.multiply(*factors, a @ b, f"v_mfma_f32_32x32x16_{name}_{name}")

    def test_dot_with_loads_to_lds(self):
        a, b = (x.astype(np.float32) for x in self.factors())
        with triton.knobs.amd.scope():
            triton.knobs.amd.use_async_copy = True
            self.multiply(Array(a), Array(b), a @ b, r"load_lds|_load_dword .* lds", tile=32)

    def test_fp8_conversions(self):
        for dtype, name in FP8_FORMATS:
            values = small_floats(dtype)
            with self.subTest(f"from {name}"):
                out = Array(np.zeros(256, np.float32))
                kernel = convert[(1,)](Array(np.arange(256, dtype=np.uint8), dtype), out, 256)
                self.assert_uses(kernel, f"v_cvt_(pk_)?f32_{name}")
                assert_array_equal(out.read(), values)
            with self.subTest(f"to {name}"):
                # From below the smallest value to beyond the largest, where Triton saturates.
                x = self.random.choice([-1, 1], 4096) * 2 ** self.random.uniform(-20, 18, 4096)
                x = x.astype(np.float32)
                out = Array(np.zeros(x.size, np.uint8), dtype)
                kernel = convert[(4,)](Array(x), out, 1024)
                self.assert_uses(kernel, f"v_cvt_pk_{name}_f32")
                nearest = np.nanargmin(abs(x.astype(np.float64)[:, None] - values), axis=1)
                assert_array_equal(out.read(), nearest)

    def test_device_print(self):
        x = self.random.integers(-1000, 1000, (2, 64), np.int32)
        array = Array(x)
        saved = os.dup(1)
        with tempfile.TemporaryFile("w+") as output:
            os.dup2(output.fileno(), 1)
            try:
                show[(2,)](array, 64, num_warps=1)
                call("hipDeviceSynchronize")
                ctypes.CDLL(None).fflush(None)
            finally:
                os.dup2(saved, 1)
                os.close(saved)
            output.seek(0)
            lines = output.read().splitlines()
        expected = [f"pid ({p}, 0, 0) idx ({i:2}) x: {v}" for (p, i), v in np.ndenumerate(x)]
        self.assertCountEqual(lines, expected)


if __name__ == "__main__":
    unittest.main()
