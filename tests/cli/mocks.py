"""Scripts that answer the probes as each release's mlir-opt does."""

from .running import script

# What each release's mlir-opt rejects, as shell patterns.
REJECTED = {
    19: "*linalg.elementwise*|*indexing_maps*",
    20: "*linalg.elementwise*",
    21: "*'elementwise <'*|*'<sin>'*",
    22: "*'elementwise <'*|*'<sin>'*|*matmul_transpose*",
    23: "*'elementwise <'*|*matmul_transpose*",
    24: "*kind=*|*linalg.exp*|*matmul_transpose*",
}


def mock_opt(rejected: str, name: str = "opt") -> str:
    return script(
        name, f'case "$(cat)" in {rejected}) exit 1;; func.func*) echo noise; echo noise >&2;; *) exit 1;; esac'
    )
