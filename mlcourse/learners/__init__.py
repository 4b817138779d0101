"""The few estimators that scikit-learn lacks."""

from mlcourse.learners.bagging import Bagged
from mlcourse.learners.elastic_net import ElasticNetLogistic
from mlcourse.learners.pruning import PrunedTreeRegressor
from mlcourse.topics import offer

__all__ = ["Bagged", "ElasticNetLogistic", "PrunedTreeRegressor"]
__getattr__, __dir__ = offer(globals(), {"bagging.unstable_lda": ["UnstableLDA"]})
