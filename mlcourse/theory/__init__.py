"""Learning theory: which labellings a line can produce, and what that promises about new rows."""

from mlcourse.theory.counting import cover_count, sauer_bound
from mlcourse.topics import offer

__all__ = ["cover_count", "sauer_bound"]
__getattr__, __dir__ = offer(
    globals(),
    {
        "generalization_bounds.bounds": [
            "lookup_table_gaps",
            "union_chance",
            "union_gap",
            "union_sample_size",
            "vc_gap",
            "vc_sample_size",
        ],
        "vc_dimension.lines": ["Line", "conflict", "separating_line"],
        "vc_dimension.shattering": ["all_labelings", "count_labelings", "shatters"],
    },
)
