// The explorer page: two draggable boxes, the ready model's answer, and a map.
// A classic script with no fetch, so that it works from file://. On other pages it does nothing.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";
  const root = document.getElementById("explorer");
  if (!root) return;
  const model = window.LOCATIVE_MODEL;
  const find = (selector) => root.querySelector(selector);
  if (!model) {
    find(".sentence").textContent = "The model did not load. Build the book again with make book.";
    return;
  }

  const SIZE = [640, 480], MIN_SIDE = 16, KEY_STEP = 8, CELL = 16, ROLES = ["subject", "object"];
  const EDGES = ["xmin", "ymin", "xmax", "ymax"];
  const COLOURS = ["#9ecae9", "#f5c089", "#9ad8bf", "#e6b8d4", "#f3eb9c", "#c2bbe8", "#cfb79f", "#f2a9a2", "#c5dd8e", "#a9e2e6", "#d4d4d4"];
  const EXAMPLES = [
    ["person", [130, 150, 220, 400], "car", [270, 220, 560, 390]],
    ["cup", [290, 190, 360, 270], "table", [130, 240, 520, 430]],
    ["dog", [250, 320, 390, 420], "bench", [160, 200, 490, 410]],
    ["hat", [40, 60, 110, 110], "person", [450, 130, 570, 450]],
  ];

  const { judge, answer } = readyModel(model, SIZE);
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const options = () => ({ natural: menus.answer.value.includes("--natural"), balanced: menus.answer.value.includes("--balanced") });

  const menus = Object.fromEntries([...ROLES, "map", "answer"].map((id) => [id, find(`#explorer-${id}`)]));
  const boxes = {}, canvas = find("canvas");
  let score, mapKey, mapCells = [], mapTimer;

  function make(tag, properties, parent) {
    const element = Object.assign(document.createElement(tag), properties);
    parent?.append(element);
    return element;
  }

  function update() {
    score = judge(ROLES.map((role) => menus[role].value));
    const names = ROLES.map((role) => menus[role].value || role);
    const areas = ROLES.map((role) => (boxes[role][2] - boxes[role][0]) * (boxes[role][3] - boxes[role][1]));
    ROLES.forEach((role, r) => {
      const [left, top, right, bottom] = boxes[role], element = find(`.box.${role}`);
      const percent = (pixels, axis) => `${100 * pixels / SIZE[axis]}%`;
      Object.assign(element.style, {
        left: percent(left, 0), top: percent(top, 1), width: percent(right - left, 0), height: percent(bottom - top, 1),
        zIndex: areas[r] <= areas[1 - r] ? 2 : 1, // the smaller box stays within reach
      });
      element.dataset.box = boxes[role];
      element.ariaLabel = `The ${role}'s box, ${names[r]}: x ${left} to ${right}, y ${top} to ${bottom}`;
      const tag = element.querySelector(".name"), pixel = find(".scene").clientWidth / SIZE[0];
      tag.textContent = names[r];
      // A name stays in the picture, and stands clear of a box that it would hide.
      tag.style.left = `${Math.min(0, (SIZE[0] - left) * pixel - tag.offsetWidth - 3)}px`;
      const hides = tag.offsetWidth > (right - left) * pixel || (bottom - top) * pixel < 40;
      tag.style.top = !hides ? 0 : top * pixel > 40 ? "-1.6em" : "calc(100% + 0.2em)";
      EDGES.forEach((edge, i) => { find(`#explorer-${role}_${edge}`).value = boxes[role][i]; });
    });
    showCommand();
    showScores(score(boxes.subject, boxes.object), names);
    updateMap();
  }

  function showCommand() {
    const header = ["image", "image_width", "image_height", ...ROLES.flatMap((role) => [role, ...EDGES.map((edge) => `${role}_${edge}`)])];
    const row = ["scene", ...SIZE, ...ROLES.flatMap((role) => [menus[role].value || "?", ...boxes[role]])];
    find("#explorer-command pre").textContent =
      `cat > scene.csv <<'END'\n${header}\n${row}\nEND\nlocative predict scene.csv --format sentences ${menus.answer.value}`.trim();
  }

  function showScores(judged, names) {
    const { chances } = judged, words = answer(judged, options());
    const others = [...chances.keys()].filter((word) => !words.includes(word)).sort((a, b) => chances[b] - chances[a]);
    find(".scores").replaceChildren(...[...words, ...others].map((word) => {
      const item = make("li", { className: words.includes(word) ? "chosen" : "" });
      Object.assign(item.dataset, { label: model.labels[word], score: chances[word] });
      item.style.setProperty("--share", `${100 * chances[word]}%`);
      make("span", { textContent: model.labels[word] }, item);
      make("span", { textContent: chances[word].toFixed(2) }, item);
      return item;
    }));
    // A sentence has one word for each meaning.
    const said = words.filter((word) => word === words.find((first) => model.plain[first] === model.plain[word]));
    const relation = new Intl.ListFormat("en-GB").format(said.map((word) => model.spoken[word]));
    const parts = said.length
      ? [`The ${names[0]} ${model.plurals.includes(names[0]) ? "are" : "is"} `, relation, ` the ${names[1]}.`]
      : ["", "No preposition", ` fits the ${names[0]} and the ${names[1]}.`];
    if (find(".sentence").textContent !== parts.join("")) { // or a screen reader would repeat it
      find(".sentence").replaceChildren(parts[0], make("b", { textContent: parts[1] }), parts[2]);
    }
  }

  /** Score the subject centred on each cell, a little at a time so that a drag stays smooth. */
  function updateMap() {
    const half = [0, 1].map((axis) => (boxes.subject[axis + 2] - boxes.subject[axis]) / 2);
    const key = String([menus.subject.value, menus.object.value, half, boxes.object]);
    if (key === mapKey) return;
    mapKey = key;
    clearTimeout(mapTimer);
    canvas.ariaBusy = "true";
    canvas.style.opacity = 0.4;
    const columns = SIZE[0] / CELL, total = columns * SIZE[1] / CELL, cells = [];
    const work = () => {
      for (const until = performance.now() + 25; cells.length < total && performance.now() < until;) {
        const centre = [cells.length % columns, Math.floor(cells.length / columns)].map((i) => (i + 0.5) * CELL);
        const box = [-1, -1, 1, 1].map((sign, i) => clamp(centre[i % 2] + sign * half[i % 2], 0, SIZE[i % 2]));
        cells.push(score(box, boxes.object));
      }
      if (cells.length < total) {
        mapTimer = setTimeout(work);
        return;
      }
      mapCells = cells;
      drawMap();
      canvas.ariaBusy = "false";
      canvas.style.opacity = 1;
    };
    mapTimer = setTimeout(work, 80);
  }

  const colourOf = new Map(); // kept between maps, so that a preposition holds its colour

  function drawMap() {
    if (!mapCells.length) return;
    [canvas.width, canvas.height] = SIZE.map((side) => 2 * side);
    const pen = canvas.getContext("2d"), columns = SIZE[0] / CELL;
    pen.scale(2, 2);
    const corner = (cell) => [CELL * (cell % columns), CELL * Math.floor(cell / columns)];
    const paint = (colour) => mapCells.forEach((_, cell) => {
      pen.fillStyle = colour(cell);
      pen.fillRect(...corner(cell), CELL, CELL);
    });
    const only = model.labels.indexOf(menus.map.value);
    let legend;
    if (only >= 0) {
      const shade = (share) => `hsl(202 75% ${100 - 48 * share}%)`;
      paint((cell) => shade(mapCells[cell].chances[only]));
      legend = [0, 0.5, 1].map((share) => [shade(share), `${menus.map.value}: ${share.toFixed(1)}`]);
    } else {
      const names = [...model.labels, "none"], none = model.labels.length;
      const winners = mapCells.map((judged) => answer(judged, options())[0] ?? none);
      const regions = [...new Set(winners)]
        .map((label) => [label, [...winners.keys()].filter((cell) => winners[cell] === label)])
        .sort((a, b) => b[1].length - a[1].length);
      for (const label of [...colourOf.keys()]) if (!winners.includes(label)) colourOf.delete(label);
      for (const [label] of regions) {
        const free = COLOURS.find((colour) => ![...colourOf.values()].includes(colour));
        if (!colourOf.has(label)) colourOf.set(label, label === none ? "#fff" : free ?? "#eee");
      }
      paint((cell) => colourOf.get(winners[cell]));
      Object.assign(pen, { fillStyle: "#222", font: "20px sans-serif", textAlign: "center", textBaseline: "middle" });
      for (const [label, cells] of regions.filter(([, cells]) => cells.length >= 25)) {
        // Colour is not the only cue: write the name where its own cells are densest.
        const crowd = (a) => cells.filter((b) => corner(a).every((at, axis) => Math.abs(at - corner(b)[axis]) <= (3 - axis) * CELL)).length;
        const crowds = cells.map(crowd), [x, y] = corner(cells[crowds.indexOf(Math.max(...crowds))]);
        const room = pen.measureText(names[label]).width / 2 + 4;
        pen.fillText(names[label], clamp(x + CELL / 2, room, SIZE[0] - room), clamp(y + CELL / 2, 14, SIZE[1] - 14));
      }
      legend = regions.map(([label]) => [colourOf.get(label), names[label]]);
    }
    find(".legend").replaceChildren(...legend.map(([colour, text]) => {
      const entry = make("span");
      make("i", {}, entry).style.background = colour;
      entry.append(text);
      return entry;
    }));
  }

  /** `box` moved by `steps` in x and y, or with only `edges` (one an axis) moved; kept in the picture. */
  function changed(box, steps, edges) {
    const next = [...box];
    steps.map(Math.round).forEach((step, axis) => {
      const low = box[axis], high = box[axis + 2];
      if (!edges) {
        const allowed = clamp(step, -low, SIZE[axis] - high);
        next[axis] += allowed;
        next[axis + 2] += allowed;
      } else if (edges[axis] === axis) next[axis] = clamp(low + step, 0, high - MIN_SIDE);
      else next[axis + 2] = clamp(high + step, low + MIN_SIDE, SIZE[axis]);
    });
    return next;
  }

  /** `box` with one edge typed in. If that would turn it inside out, the whole box goes there. */
  function withEdge(box, edge, value) {
    const axis = edge % 2, steps = [0, 1].map((a) => (a === axis ? value - box[edge] : 0));
    const side = edge < 2 ? box[edge + 2] - value : value - box[axis];
    return changed(box, steps, side > 0 && (edge < 2 ? [0, 1] : [2, 3]));
  }

  function show([subject, subjectBox, object, objectBox]) {
    [menus.subject.value, menus.object.value] = [subject, object];
    Object.assign(boxes, { subject: subjectBox, object: objectBox });
    update();
  }

  for (const role of ROLES) {
    menus[role].append(new Option("(no name)", ""));
    const groups = { "Seen in training": model.names.slice(0, model.seen), "Known only by word vector": model.names.slice(model.seen) };
    for (const [label, names] of Object.entries(groups)) {
      make("optgroup", { label }, menus[role]).append(...names.map((name) => new Option(name)));
    }
    const element = find(`.box.${role}`);
    make("span", { className: "name" }, element);
    const grip = make("span", { className: "grip" }, element);
    for (const x of [0, 2]) {
      for (const y of [1, 3]) Object.assign(make("span", { className: "corner" }, grip).dataset, { x, y });
    }
    make("b", { textContent: role[0].toUpperCase() + role.slice(1) }, find(".edges"));
    EDGES.forEach((edge, i) => {
      const label = make("label", { textContent: edge }, find(".edges"));
      const field = make("input", { type: "number", id: `explorer-${role}_${edge}`, autocomplete: "off", ariaLabel: `${role} ${edge}` }, label);
      field.onchange = () => {
        if (!Number.isNaN(field.valueAsNumber)) boxes[role] = withEdge(boxes[role], i, field.valueAsNumber);
      };
    });
    element.addEventListener("pointerdown", (down) => {
      if (down.button) return;
      const start = boxes[role], zoom = SIZE[0] / find(".scene").getBoundingClientRect().width;
      // A browser gives a touch to the nearest small target, so ask what is really under it.
      const under = document.elementFromPoint(down.clientX, down.clientY);
      const { x, y } = (element.contains(under) ? under : down.target).dataset, edges = x && [Number(x), Number(y)];
      element.setPointerCapture(down.pointerId);
      element.onpointermove = (move) => {
        if (move.pointerId !== down.pointerId) return;
        boxes[role] = changed(start, [zoom * (move.clientX - down.clientX), zoom * (move.clientY - down.clientY)], edges);
        update();
      };
      element.onpointerup = element.onpointercancel = () => { element.onpointermove = null; };
    });
    element.addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!steps || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation(); // the book turns its pages with the arrow keys
      boxes[role] = changed(boxes[role], steps.map((step) => step * KEY_STEP), event.shiftKey && [2, 3]);
      update();
    });
  }
  menus.map.append(new Option("first word", ""), ...model.labels.map((label) => new Option(label)));
  root.addEventListener("change", () => { update(); drawMap(); });
  find("#explorer-swap").onclick = () => show([menus.object.value, boxes.object, menus.subject.value, boxes.subject]);
  for (const example of EXAMPLES) {
    make("button", { type: "button", textContent: `${example[0]}, ${example[2]}`, onclick: () => show(example) }, find(".examples"));
  }
  // The tab remembers the scene and the menus, so that Back returns to them from anywhere.
  const remember = () => sessionStorage.setItem("explorer", JSON.stringify({
    scene: ROLES.flatMap((role) => [menus[role].value, boxes[role]]), map: menus.map.value, answer: menus.answer.value,
  }));
  for (const type of ["change", "click", "pointerup", "keyup"]) root.addEventListener(type, remember);
  addEventListener("resize", update);
  const kept = JSON.parse(sessionStorage.getItem("explorer")) ?? { scene: EXAMPLES[0], map: "", answer: "" };
  [menus.map.value, menus.answer.value] = [kept.map, kept.answer];
  show(kept.scene);
});
