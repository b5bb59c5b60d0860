"""A normal form over the real numbers, in which a composite's formula meets the ops that compute it. It is trusted."""
