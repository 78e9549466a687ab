// The ready model, for the explorer, which has no depths. Python's side is locative/networks, and
// studies/explorer.py writes `model`. A word is its position in `model.labels`, and a box is its four
// edges in a picture of `SIZE` pixels.
function readyModel(model, SIZE) {
  "use strict";
  const bytes = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer;
  const halfFloat = (bits) => {
    const exponent = (bits >> 10) & 31, fraction = (bits & 1023) / 1024;
    return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
  };
  const halfFloats = (text) => Float32Array.from(new Uint16Array(bytes(text)), halfFloat);
  const [speakers, judges] = [model.speakers, model.judges].map((networks) =>
    networks.map((layers) => layers.map((layer) => layer.map(halfFloats))));
  const classRows = new Float32Array(bytes(model.classRows));
  const classWidth = classRows.length / model.names.length;
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const mean = (rows) => model.labels.map((_, word) => rows.reduce((sum, row) => sum + row[word], 0) / rows.length);

  function boxFeatures(subjectPixels, objectPixels) {
    const { abs, asinh, hypot, log, max, min, sqrt } = Math;
    const aspect = SIZE[0] / SIZE[1];
    const [s, o] = [subjectPixels, objectPixels].map((pixels) => {
      const e = pixels.map((edge, i) => edge / SIZE[i % 2]);
      const w = e[2] - e[0], h = e[3] - e[1];
      return { e, w, h, area: w * h, x: (e[0] + e[2]) / 2, y: (e[1] + e[3]) / 2 };
    });
    const dx = s.x - o.x, dy = s.y - o.y, length = hypot(dx * aspect, dy) + 1e-3;
    const [sharedX, sharedY] = [0, 1].map((i) => min(s.e[i + 2], o.e[i + 2]) - max(s.e[i], o.e[i]));
    const shared = max(sharedX, 0) * max(sharedY, 0), shift = s.e.map((edge, i) => edge - o.e[i]);
    return [
      log(aspect), log(s.w / o.w), log(s.h / o.h), log(s.area / o.area),
      shared / (s.area + o.area - shared), asinh(20 * sharedX), asinh(20 * sharedY),
      hypot(dx * aspect, dy) / hypot(aspect, 1), dx * aspect / length, abs(dx) * aspect / length, dy / length,
      asinh(8 * dx), asinh(8 * abs(dx)), asinh(8 * dy), ...shift.map((d) => asinh(20 * d)),
      ...[s, o].flatMap(({ e, w, h, area, x, y }) => [
        ...e, x, y, log(w), log(h), log(w * aspect / h), sqrt(area),
        shared / area, asinh(sharedX / w), asinh(sharedY / h),
        asinh(2 * dx / w), asinh(2 * abs(dx) / w), asinh(2 * dy / h),
        asinh(3 * shift[1] / h), asinh(3 * shift[3] / h),
        asinh(2 * (s.e[3] - o.e[1]) / h), asinh(2 * (s.e[1] - o.e[3]) / h),
      ]),
    ];
  }

  /** `start` plus `inputs` times the rows of `weights` from `firstRow` on. Inputs below `floor` are 0. */
  function affine(start, inputs, weights, firstRow = 0, floor = -Infinity) {
    const out = Float32Array.from(start), width = out.length;
    for (let i = 0; i < inputs.length; i++) {
      const x = inputs[i], row = (firstRow + i) * width;
      if (x > floor) for (let j = 0; j < width; j++) out[j] += x * weights[row + j];
    }
    return out;
  }

  /** Whether the subject's centre is left of the object's or, if level, of the picture's. */
  function facesLeft(subject, object) {
    const own = subject[0] + subject[2], other = object[0] + object[2];
    return own < (own === other ? SIZE[0] : other);
  }

  /** The networks' inputs. They see a pair and its mirror image alike. */
  function geometry(subject, object) {
    const mirror = (box) => (facesLeft(subject, object) ? [SIZE[0] - box[2], box[1], SIZE[0] - box[0], box[3]] : box);
    return Float32Array.from(boxFeatures(mirror(subject), mirror(object)), (value, i) =>
      clamp((value - model.centre[i]) / model.scale[i], -model.reach, model.reach));
  }

  /** `values`, with left and right exchanged if the networks saw the mirror image. */
  function reflected(values, subject, object) {
    const [left, right] = model.sides;
    if (facesLeft(subject, object)) [values[left], values[right]] = [values[right], values[left]];
    return values;
  }

  /** A function from `geometry` to each network's outputs. The classes' part is summed once. */
  function outputs(networks, names) {
    const classes = new Float32Array(2 * classWidth);
    names.forEach((name, role) => {
      const row = model.names.indexOf(name) * classWidth;
      if (row >= 0) classes.set(classRows.subarray(row, row + classWidth), role * classWidth);
    });
    const starts = networks.map(([[weights, bias]]) => affine(bias, classes, weights));
    return (inputs) => networks.map(([[first], ...rest], n) => rest.reduce(
      (units, [weights, bias]) => affine(bias, units, weights, 0, 0), affine(starts[n], inputs, first, classes.length)));
  }

  function softmax(units) {
    const top = Math.max(...units), weights = units.map((unit) => Math.exp(Math.max(unit - top, -30)));
    const total = weights.reduce((a, b) => a + b);
    return weights.map((weight) => weight / total);
  }

  /** The gap between the boxes, then how far the subject lies left, right, up and down. */
  function offsets(s, o) {
    const apart = [0, 1].map((i) => Math.max(s[i] - o[i + 2], o[i] - s[i + 2], 0));
    const [x, y] = [0, 1].map((i) => (s[i] + s[i + 2] - o[i] - o[i + 2]) / (s[i + 2] - s[i] + o[i + 2] - o[i]));
    return [Math.hypot(...apart) / Math.hypot(...SIZE), -x, x, -y, y].map((offset) => clamp(offset, 0, 1));
  }

  /** Each word's chance, from the log-odds of its `own` direction and of the `other`. */
  function bounded(own, other, subject, object) {
    const away = offsets(subject, object);
    const free = model.labels.map((_, word) => {
      const same = own[model.synonyms[word]], converse = model.converses[word];
      return 1 / (1 + Math.exp(converse < 0 ? -same : -(same + other[converse]) / 2));
    });
    return free.map((unbound, word) => {
      const fade = (chance, limit, axis) => (limit === null ? chance : chance * clamp(2 - 2 * away[axis] / limit, 0, 1));
      const chance = model.sides.includes(word) && !away[1] && !away[2] // level, so on neither side
        ? Math.min(...model.sides.map((side) => free[side]), model.doubtful)
        : Math.max(model.limits[word].reduce(fade, unbound), Math.min(unbound, model.doubtful));
      return chance + model.floors[word] * Math.max(1 - 2 * chance, 0);
    });
  }

  /** If two words that clash are both likely, the one that people say less gives way. */
  function decided(chances, shares) {
    for (const words of model.clashes.filter((words) => words.every((word) => chances[word] > model.likely))) {
      const said = shares(), total = (plain) => said.reduce((sum, share, word) => sum + share * (model.plain[word] === plain), 0);
      const [loser, winner] = [...words].sort((a, b) => total(a) - total(b));
      chances[loser] = 1 - chances[winner];
    }
    return chances;
  }

  /** Lower the chances from subject to object until no two that clash sum to more than 1. */
  function reconciled(own, other) {
    for (const word of model.one_way) {
      const total = Math.max(1.00001 * (own[word] + other[word]), 1);
      own[word] /= total;
      other[word] /= total;
    }
    for (const words of model.clashes) {
      for (const [forth, back] of [[own, other], [other, own]]) {
        const total = Math.max(1.00001 * (forth[words[0]] + forth[words[1]]), 1);
        for (const word of words) {
          forth[word] /= total;
          if (model.converses[word] >= 0) back[model.converses[word]] = forth[word];
        }
      }
    }
    for (const [word, ...rivals] of model.ruled_out) {
      own[word] = Math.min(own[word], 1 - Math.max(...rivals.flatMap((rival) => [own[rival], other[rival]])));
    }
    return own.map((chance, word) => Math.min(chance, own[model.plain[word]]));
  }

  /** A function from two boxes to each word's `chances` of being true, and `shares` of being chosen. */
  function judge(names) {
    const ways = [names, [names[1], names[0]]];
    const [speak, ask] = [speakers, judges].map((networks) => ways.map((way) => outputs(networks, way)));
    return (subject, object) => {
      const boxes = [[subject, object], [object, subject]], inputs = boxes.map((pair) => geometry(...pair));
      const odds = boxes.map((pair, way) => reflected(mean(ask[way](inputs[way])), ...pair));
      const shares = (way) => reflected(mean(speak[way](inputs[way]).map(softmax)), ...boxes[way]);
      const chances = boxes.map((pair, way) => decided(bounded(odds[way], odds[1 - way], ...pair), () => shares(way)));
      return { chances: reconciled(...chances), shares: shares(0) };
    };
  }

  /** The true words, the likeliest choice first. If `natural`, only it and one close rival. */
  function answer({ chances, shares }, { natural, balanced }) {
    const { balance, threshold } = model.points[balanced ? "balanced" : "accurate"];
    const merit = shares.map((share, word) => (share + 1e-12) / (model.prior[word] + 1e-9) ** balance);
    const words = [...chances.keys()].filter((word) => chances[word] > model.likely).sort((a, b) => merit[b] - merit[a]);
    return natural ? words.filter((word) => merit[word] >= threshold * merit[words[0]]).slice(0, 2) : words;
  }

  return { judge, answer };
}
