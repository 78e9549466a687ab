"""How far the estimated depth agrees with people."""

import numpy as np
import pandas as pd

from locative.relations.features import GeometricFeatures, estimate_depth


def depth_agreement(orders: pd.DataFrame) -> pd.DataFrame:
    """How often each cue says which object is closer, where `subject_is_closer` is known."""
    depth, area = estimate_depth(orders), GeometricFeatures().transform(orders)[:, :2].T
    sign = np.where(orders["subject_is_closer"], 1, -1)
    cues = {"Reaches lower (our estimate)": depth[1] - depth[0], "Is larger": area[0] - area[1]}
    leads = pd.DataFrame(cues).mul(sign, axis=0)
    shares = pd.DataFrame({"Agrees": (leads > 0).mean(), "Ties": (leads == 0).mean()})
    return shares.rename_axis("The closer object")
