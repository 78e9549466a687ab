"""The networks' geometry, as a scikit-learn transformer."""

from typing import ClassVar

import numpy as np
import pandas as pd

from locative.networks.geometry import BOX_FEATURES, Boxes
from locative.relations.features import FixedFeatures


class BoxFeatures(FixedFeatures):
    """Unscaled features in four groups: place in the image, size, overlap and offset.

    None changes when an image and its boxes are enlarged together.
    """

    names: ClassVar[list[str]] = BOX_FEATURES

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """The features of each pair."""
        return Boxes.of(X).features().T
