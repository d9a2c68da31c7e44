// Showing a prompt's pictures, and editing its lists and panels.

const STRIP_SHAPE = 2; // A picture this many times as wide as it is high gets the page's whole width.
function markStrip(picture) {
  if (picture.naturalWidth > STRIP_SHAPE * picture.naturalHeight) picture.classList.add("strip");
}
document.querySelectorAll("img.picture").forEach(markStrip);
document.addEventListener("load", ({ target }) => target.matches?.("img.picture") && markStrip(target), true);

// data-shows: a choice that brings that part of its own page at once, and leaves the form as it is.
document.addEventListener("change", async ({ target: choice }) => {
  if (!choice.dataset.shows) return;
  const chosen = choice.value, address = `?${new URLSearchParams({ [choice.name]: chosen })}`;
  history.replaceState(null, "", address);
  const fresh = (await fetchPage(address).catch(() => null))?.getElementById(choice.dataset.shows);
  if (fresh && choice.value === chosen) document.getElementById(fresh.id).replaceWith(fresh);
});

document.addEventListener("click", ({ target: button }) => {
  if (button.dataset.add) {
    const list = document.getElementById(button.dataset.add);
    list.append(list.nextElementSibling.content.cloneNode(true));
    list.lastElementChild.querySelector("input, textarea").focus();
  } else if ("remove" in button.dataset) {
    const row = button.closest("li"), next = row.nextElementSibling?.querySelector("input");
    (next ?? row.closest("fieldset").querySelector("[data-add]")).focus();
    row.remove();
  }
});

// A box is its left, top, right and bottom edges, in percent.
const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]];
const MOST_PANELS = 12, LEAST_SIDE = 3;

function parseBoxes(text) {
  const boxes = text.split(/[;\n]/).map((line) => line.trim().replaceAll(",", ".").split(/\s+/).map(Number));
  return boxes.filter((box) => box.length === 4 && box[2] > box[0] && box[3] > box[1]);
}

function gridBoxes(rows, columns) {
  const count = rows * columns <= MOST_PANELS ? rows * columns : 0;
  return Array.from({ length: count }, (_, at) => {
    const x = at % columns, y = Math.floor(at / columns);
    return [x / columns, y / rows, (x + 1) / columns, (y + 1) / rows].map((share) => 100 * share);
  });
}

function svgShape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

function drawnBox([left, top, right, bottom], at) {
  const frame = svgShape("svg", { x: `${left}%`, y: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
  const number = svgShape("text", { x: 12, y: 28 });
  number.textContent = at + 1;
  const corners = CORNERS.map(([x, y], corner) =>
    svgShape("circle", { cx: x ? "100%" : 0, cy: y > 1 ? "100%" : 0, r: 7, "data-box": at, "data-corner": corner }));
  frame.append(svgShape("rect", { width: "100%", height: "100%", "data-box": at }), number, ...corners);
  return frame;
}

// The whole box moves, or else one corner. Either way it stays inside the picture.
function draggedBox(box, corner, shifts) {
  const moved = [...box], within = (value, least, most) => Math.min(Math.max(value, least), most);
  shifts.forEach((shift, low) => {
    const high = low + 2, edge = CORNERS[corner]?.[low];
    if (edge === low) moved[low] = within(box[low] + shift, 0, box[high] - LEAST_SIDE);
    else if (edge === high) moved[high] = within(box[high] + shift, box[low] + LEAST_SIDE, 100);
    else for (const each of [low, high]) moved[each] += within(shift, -box[low], 100 - box[high]);
  });
  return moved;
}

function editPanels(drawing) {
  const { split, rows, columns, boxes } = drawing.closest("form").elements;
  const chosen = () => ({
    "": parseBoxes(drawing.dataset.found).filter((box) => box.join() !== "0,0,100,100"),
    whole: [],
    grid: gridBoxes(Number(rows.value), Number(columns.value)),
    boxes: parseBoxes(boxes.value),
  })[split.value];
  const draw = () => drawing.replaceChildren(...chosen().map(drawnBox));
  document.getElementById("ways").addEventListener("input", ({ target }) => {
    if (target.dataset.way) split.value = target.dataset.way;
    draw();
  });
  drawing.addEventListener("pointerdown", (start) => {
    const { box, corner } = start.target.dataset, before = chosen();
    if (box === undefined) return;
    const { width, height } = drawing.parentElement.getBoundingClientRect();
    drawing.setPointerCapture(start.pointerId);
    drawing.onlostpointercapture = () => (drawing.onpointermove = null);
    drawing.onpointermove = ({ clientX, clientY }) => {
      const shifts = [(clientX - start.clientX) / width, (clientY - start.clientY) / height];
      const after = before.with(box, draggedBox(before[box], corner, shifts.map((share) => 100 * share)));
      boxes.value = after.map((each) => each.map((edge) => Number(edge.toFixed(1))).join(" ")).join("\n");
      split.value = "boxes";
      draw();
    };
  });
  draw();
}

document.querySelectorAll("#split").forEach(editPanels);
