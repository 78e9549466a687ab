"""Learn the visual words that ship with the package: `python -m studies.visual_words`.

They come from scikit-image's freely licensed sample photographs and from no corpus, so an image's
descriptor depends on that image alone. Saved models rely on these exact words.
"""

import numpy as np
from PIL import Image
from skimage import data
from sklearn.cluster import KMeans

from locative.concepts.descriptors import AREA, patches, resize
from locative.datasets.images import VISUAL_WORDS

PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "coffee", "coins", "grass", "rocket")
WORDS = 512


def main() -> None:
    arrays = [getattr(data, name)() for name in PHOTOGRAPHS] + [data.stereo_motorcycle()[0]]
    found = [
        patches(resize(Image.fromarray(view).convert("L"), area, 8))
        for array in arrays
        for view in (array, array[:, ::-1])
        for area in (AREA // 4, AREA)
    ]
    centres = KMeans(WORDS, n_init=1, max_iter=30, random_state=0).fit(np.vstack(found))
    np.save(VISUAL_WORDS, centres.cluster_centers_.round().astype(np.uint8))


if __name__ == "__main__":
    main()
