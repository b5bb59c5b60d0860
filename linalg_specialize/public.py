"""The public surface, which the package re-exports. Nothing else is promised to stay."""

from .analysis.answer import Answer
from .analysis.dimensions import ContractionDims, ConvolutionDims, infer_contraction_dims, infer_convolution_dims
from .analysis.notation import formula
from .analysis.op_info import (
    count_reduction_loops,
    has_dynamic_shape,
    has_multiple_reduction_loops,
    is_transpose_map,
    transposed_operands,
)
from .analysis.questions import (
    can_drop_operands,
    is_broadcast,
    is_contraction,
    is_contraction_body,
    is_convolution,
    is_copy,
    is_elementwise_binary,
    is_elementwise_ternary,
    is_elementwise_unary,
    is_fill,
    is_transpose,
    verify_contraction_interface,
    verify_convolution_interface,
    verify_fill_interface,
    verify_structured_op,
)
from .api import Result, compare, specialize
from .comparison.verdicts import Comparison, Counterexample, Place, Verdict
from .document import Document, LinalgOp, parse, parse_affine_map
from .errors import SpecializeError
from .ir.affine import AffineExpr, AffineMap
from .ir.constant import Constant
from .ir.payload import Value
from .ir.reason import Reason
from .ir.types import Type
from .report import CompositeReport, Diagnostic, KernelReport, LinkReport, NearMiss, OpReport, Report

__all__ = [
    "AffineExpr",
    "AffineMap",
    "Answer",
    "Comparison",
    "CompositeReport",
    "Constant",
    "ContractionDims",
    "ConvolutionDims",
    "Counterexample",
    "Diagnostic",
    "Document",
    "KernelReport",
    "LinalgOp",
    "LinkReport",
    "NearMiss",
    "OpReport",
    "Place",
    "Reason",
    "Report",
    "Result",
    "SpecializeError",
    "Type",
    "Value",
    "Verdict",
    "can_drop_operands",
    "compare",
    "count_reduction_loops",
    "formula",
    "has_dynamic_shape",
    "has_multiple_reduction_loops",
    "infer_contraction_dims",
    "infer_convolution_dims",
    "is_broadcast",
    "is_contraction",
    "is_contraction_body",
    "is_convolution",
    "is_copy",
    "is_elementwise_binary",
    "is_elementwise_ternary",
    "is_elementwise_unary",
    "is_fill",
    "is_transpose",
    "is_transpose_map",
    "parse",
    "parse_affine_map",
    "specialize",
    "transposed_operands",
    "verify_contraction_interface",
    "verify_convolution_interface",
    "verify_fill_interface",
    "verify_structured_op",
]
