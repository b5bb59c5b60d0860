"""Convolutions and pooling. A row gives the loops in MLIR's order, then the output, image and filter indices."""

from __future__ import annotations

from .entry import OlderLoops, OpDef
from .releases import RELEASES, since, until

_POOLED = {
    "sum": "+= cast({})",
    "max": "= max_signed(O, cast({}))",
    "min": "= min_signed(O, cast({}))",
    "max_unsigned": "= max_unsigned(O, ucast({}))",
    "min_unsigned": "= min_unsigned(O, ucast({}))",
}


def _conv(
    name: str,
    loops: str,
    output: str,
    image: str,
    kernel: str,
    releases: range = RELEASES,
    older_loops: OlderLoops | None = None,
) -> OpDef:
    formula = f"O[{output}] += cast(I[{image}]) * cast(K[{kernel}])"
    return OpDef(name, loops, formula, releases=releases, older_loops=older_loops)


def _quantized(name: str, loops: str, output: str, image: str, kernel: str, releases: range = RELEASES) -> OpDef:
    formula = f"O[{output}] += (cast(I[{image}]) - cast(izp)) * (cast(K[{kernel}]) - cast(kzp))"
    return OpDef(name, loops, formula, releases=releases)


def _pooling(names: str, loops: str, output: str, image: str, window: str) -> list[OpDef]:
    """One op for each name, which is `pooling_<layout>_<combiner>`."""
    ops = []
    for name in names.split():
        _, _, combiner = name.split("_", 2)
        update = _POOLED[combiner].format(f"I[{image}]")
        ops.append(OpDef(name, loops, f"O[{output}] {update}; W[{window}]"))
    return ops


# fmt: off
WINDOW_OPS = [
    _conv("conv_1d", "w kw",
          "w", "w + kw", "kw"),
    _conv("conv_2d", "h w kh kw",
          "h, w", "h + kh, w + kw", "kh, kw"),
    _conv("conv_3d", "d h w kd kh kw",
          "d, h, w", "d + kd, h + kh, w + kw", "kd, kh, kw"),
    _conv("conv_1d_nwc_wcf", "n w f kw c",
          "n, w, f", "n, stride*w + dilation*kw, c", "kw, c, f"),
    _conv("conv_1d_ncw_fcw", "n f w c kw",
          "n, f, w", "n, c, stride*w + dilation*kw", "f, c, kw"),
    _conv("conv_2d_nhwc_hwcf", "n h w f kh kw c",
          "n, h, w, f", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw, c, f"),
    _quantized("conv_2d_nhwc_hwcf_q", "n h w f kh kw c",
               "n, h, w, f", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw, c, f"),
    _conv("conv_2d_nhwc_fhwc", "n h w f kh kw c",
          "n, h, w, f", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "f, kh, kw, c"),
    _quantized("conv_2d_nhwc_fhwc_q", "n h w f kh kw c",
               "n, h, w, f", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "f, kh, kw, c"),
    _conv("conv_2d_nchw_fchw", "n f h w c kh kw",
          "n, f, h, w", "n, c, stride*h + dilation*kh, stride*w + dilation*kw", "f, c, kh, kw"),
    _quantized("conv_2d_nchw_fchw_q", "n f h w c kh kw",
               "n, f, h, w", "n, c, stride*h + dilation*kh, stride*w + dilation*kw",
               "f, c, kh, kw", releases=since(20)),
    _conv("conv_2d_ngchw_fgchw", "n g f h w c kh kw",
          "n, g, f, h, w", "n, g, c, stride*h + dilation*kh, stride*w + dilation*kw", "f, g, c, kh, kw"),
    _conv("conv_2d_ngchw_gfchw", "n g f h w c kh kw",
          "n, g, f, h, w", "n, g, c, stride*h + dilation*kh, stride*w + dilation*kw", "g, f, c, kh, kw"),
    _quantized("conv_2d_ngchw_gfchw_q", "n g f h w c kh kw",
               "n, g, f, h, w", "n, g, c, stride*h + dilation*kh, stride*w + dilation*kw", "g, f, c, kh, kw"),
    _conv("conv_2d_nhwgc_gfhwc", "n h w g f kh kw c",
          "n, h, w, g, f", "n, stride*h + dilation*kh, stride*w + dilation*kw, g, c",
          "g, f, kh, kw, c", releases=since(20)),
    _quantized("conv_2d_nhwgc_gfhwc_q", "n h w g f kh kw c",
               "n, h, w, g, f", "n, stride*h + dilation*kh, stride*w + dilation*kw, g, c",
               "g, f, kh, kw, c", releases=since(20)),
    _conv("conv_3d_ndhwc_dhwcf", "n d h w f kd kh kw c",
          "n, d, h, w, f", "n, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw, c",
          "kd, kh, kw, c, f"),
    _quantized("conv_3d_ndhwc_dhwcf_q", "n d h w f kd kh kw c",
               "n, d, h, w, f", "n, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw, c",
               "kd, kh, kw, c, f"),
    _conv("conv_3d_ncdhw_fcdhw", "n f d h w c kd kh kw",
          "n, f, d, h, w", "n, c, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw",
          "f, c, kd, kh, kw", older_loops=OlderLoops("n d h w f kd kh kw c", until(20))),
    _conv("depthwise_conv_1d_nwc_wc", "n w c kw",
          "n, w, c", "n, stride*w + dilation*kw, c", "kw, c"),
    _conv("depthwise_conv_1d_ncw_cw", "n w c kw",
          "n, c, w", "n, c, stride*w + dilation*kw", "c, kw"),
    _conv("depthwise_conv_1d_nwc_wcm", "n w c m kw",
          "n, w, c, m", "n, stride*w + dilation*kw, c", "kw, c, m"),
    _conv("depthwise_conv_2d_nhwc_hwc", "n h w c kh kw",
          "n, h, w, c", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw, c"),
    _quantized("depthwise_conv_2d_nhwc_hwc_q", "n h w c kh kw",
               "n, h, w, c", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw, c"),
    _conv("depthwise_conv_2d_nchw_chw", "n h w c kh kw",
          "n, c, h, w", "n, c, stride*h + dilation*kh, stride*w + dilation*kw", "c, kh, kw"),
    _conv("depthwise_conv_2d_nhwc_hwcm", "n h w c m kh kw",
          "n, h, w, c, m", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw, c, m"),
    _quantized("depthwise_conv_2d_nhwc_hwcm_q", "n h w c m kh kw",
               "n, h, w, c, m", "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw, c, m"),
    _conv("depthwise_conv_3d_ndhwc_dhwc", "n d h w kd kh kw c",
          "n, d, h, w, c", "n, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw, c",
          "kd, kh, kw, c"),
    _conv("depthwise_conv_3d_ncdhw_cdhw", "n d h w kd kh kw c",
          "n, c, d, h, w", "n, c, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw",
          "c, kd, kh, kw"),
    _conv("depthwise_conv_3d_ndhwc_dhwcm", "n d h w m kd kh kw c",
          "n, d, h, w, c, m", "n, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw, c",
          "kd, kh, kw, c, m"),
    *_pooling("pooling_nwc_sum pooling_nwc_max pooling_nwc_min "
              "pooling_nwc_max_unsigned pooling_nwc_min_unsigned",
              "n w c kw", "n, w, c",
              "n, stride*w + dilation*kw, c", "kw"),
    *_pooling("pooling_ncw_sum pooling_ncw_max",
              "n c w kw", "n, c, w",
              "n, c, stride*w + dilation*kw", "kw"),
    *_pooling("pooling_nhwc_sum pooling_nhwc_max pooling_nhwc_min "
              "pooling_nhwc_max_unsigned pooling_nhwc_min_unsigned",
              "n h w c kh kw", "n, h, w, c",
              "n, stride*h + dilation*kh, stride*w + dilation*kw, c", "kh, kw"),
    *_pooling("pooling_nchw_sum pooling_nchw_max",
              "n c h w kh kw", "n, c, h, w",
              "n, c, stride*h + dilation*kh, stride*w + dilation*kw", "kh, kw"),
    *_pooling("pooling_ndhwc_sum pooling_ndhwc_max pooling_ndhwc_min",
              "n d h w c kd kh kw", "n, d, h, w, c",
              "n, stride*d + dilation*kd, stride*h + dilation*kh, stride*w + dilation*kw, c", "kd, kh, kw"),
]
# fmt: on
