"""Regrouping multiplies extents, which may be dynamic or huge."""

from linalg_specialize import compare, specialize

from .programs import program

ANY = "tensor<?x?x?x?xf32>"


def test_a_result_with_two_dynamic_batch_axes_goes_straight_into_the_next_matmul():
    text = program(
        f"u k v y z: {ANY}",
        "s = y[a, b, i, j] <- addf(out, mulf(u[a, b, i, K], k[a, b, K, j]))",
        "r = z[a, b, i, j] <- addf(out, mulf(s[a, b, i, K], v[a, b, K, j]))",
    )
    output = specialize(text, verify=True).text
    assert (output.count("linalg.batch_matmul"), output.count("tensor.reshape")) == (2, 1)


def dot_of_collapsed(*lines):
    collapse = "tensor.collapse_shape %{} [[0, 1], [2]] : tensor<?x?x?xf32> into tensor<?x?xf32>"
    return program(
        "x y: tensor<?x?x?xf32>; z: tensor<f32>",
        f"%a = {collapse.format('x')}",
        f"%b = {collapse.format('y')}",
        *lines,
    )


def test_products_of_extents_that_are_equal_stay_so_times_another_extent():
    text = dot_of_collapsed("r = z[()] <- addf(out, mulf(a[I, J], b[I, J]))")
    output = specialize(text, verify=True).text
    assert "linalg.dot" in output
    assert not compare(output, text).proved, "equal products do not make their factors equal"


def test_no_extent_is_collapsed_past_what_mlir_can_hold():
    def collapses(extent):
        text = program(
            f"x: tensor<{extent}x{extent}x4xf32>; w: tensor<4x5xf32>; z: tensor<{extent}x{extent}x5xf32>",
            "r = z[b, i, j] <- addf(out, mulf(x[b, i, K], w[K, j]))",
        )
        return "collapse_shape" in specialize(text, target=19, verify=True).text

    assert collapses(2**31)
    assert not collapses(2**32)
