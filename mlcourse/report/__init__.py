"""The end of a study: one test result with its interval, and a page to hand in."""

from mlcourse.report.final import FinalTest, final_test
from mlcourse.report.shuffling import reliance
from mlcourse.topics import offer

__all__ = ["FinalTest", "final_test", "reliance"]
__getattr__, __dir__ = offer(globals(), {"your_own_data.page": ["Report", "build"]})
