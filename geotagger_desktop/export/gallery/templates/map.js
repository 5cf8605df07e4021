// Positions are in Web Mercator, on a square world whose side is mapData.worldSize.
function createMap(element, mapData, { getThumbnail, getLabel, hasTime, openPhotos }) {
  const PIN_SIZE = 58, EQUATOR_KM = 40075, MAX_SCALE = 2 ** 26 / mapData.worldSize;
  const canvas = element.querySelector("canvas"), context = canvas.getContext("2d");
  const getChild = (id) => element.querySelector(`#${id}`);
  const parseLayers = (area) => ({
    ...area, layers: Object.fromEntries(Object.entries(area.layers).map(([name, path]) => [name, new Path2D(path)])),
  });
  const regions = mapData.regions.map(parseLayers), streetTiles = mapData.streets.map(parseLayers);
  const pointers = new Map();
  let indexes = [], view = { x: 0, y: 0, scale: 1 }, isFramePending = false;
  const getWidth = () => element.clientWidth, getHeight = () => element.clientHeight;
  const toScreen = ([x, y]) => [(x - view.x) * view.scale + getWidth() / 2, (y - view.y) * view.scale + getHeight() / 2];

  function computeFittedView(photoIndexes, maxScale) {
    const [left, right, top, bottom] = [0, 1].flatMap((axis) => {
      const values = photoIndexes.map((index) => mapData.points[index][axis]).sort((a, b) => a - b);
      return [values[0], values.at(-1)];
    });
    const scale = Math.min(maxScale, (getWidth() - 2 * PIN_SIZE) / (right - left), (getHeight() - 2 * PIN_SIZE) / (bottom - top));
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
  }

  function setView(newView) {
    view = newView;
    if (!isFramePending) requestAnimationFrame(draw);
    isFramePending = true;
  }

  const fitView = () => setView(indexes.length ? computeFittedView(indexes, MAX_SCALE / (streetTiles.length ? 4 : 64)) : view);
  const pan = (deltaX, deltaY) => setView({ ...view, x: view.x - deltaX / view.scale, y: view.y - deltaY / view.scale });

  function zoom(factor, [x, y] = [0, 0]) {
    const scale = Math.min(MAX_SCALE, Math.max(200 / mapData.worldSize, view.scale * factor)), shift = 1 / view.scale - 1 / scale;
    setView({ x: view.x + x * shift, y: view.y + y * shift, scale });
  }

  function draw() {
    isFramePending = false;
    const style = getComputedStyle(element), getColor = (name) => style.getPropertyValue(`--${name}`);
    canvas.width = getWidth() * devicePixelRatio;
    canvas.height = getHeight() * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = "round";
    // A detailed region is drawn only when it is more than 600 pixels wide.
    regions.filter(({ box }, index) => !index || box[2] * view.scale > 600).forEach((region) => drawRegion(region, getColor));
    const streetLabels = streetTiles.flatMap((tile) => drawStreetTile(tile, getColor));
    drawRoute(getColor);
    drawLabels(getColor, layOutPins(), streetLabels);
    drawScale();
  }

  function drawRegion({ box, layers }, getColor) {
    context.save();
    context.translate(...toScreen([0, 0]));
    context.scale(view.scale, view.scale);
    context.beginPath();
    context.rect(...box);
    context.clip();
    context.fillStyle = getColor("sea");
    context.fill();
    for (const [name, colorName] of [["land", "land"], ["lakes", "sea"], ["inlets", "sea"], ["wide_rivers", "sea"]]) {
      context.fillStyle = getColor(colorName);
      if (layers[name]) context.fill(layers[name], "evenodd");
    }
    for (const [name, colorName] of [["rivers", "sea"], ["main_roads", "road"], ["borders", "line"]]) {
      context.strokeStyle = getColor(colorName);
      context.lineWidth = 1.2 / view.scale;
      if (layers[name]) context.stroke(layers[name]);
    }
    context.restore();
  }

  // Returns the tile's labels as [name, x, y, angle] on the screen, if it is large enough for them.
  function drawStreetTile({ x, y, zoom, extent, layers, labels }, getColor) {
    const side = mapData.worldSize / 2 ** zoom, size = side * view.scale, [left, top] = toScreen([x * side, y * side]);
    if (size < 300 || left > getWidth() || top > getHeight() || left + size < 0 || top + size < 0) return [];
    context.save();
    context.beginPath();
    context.rect(Math.floor(left), Math.floor(top), Math.ceil(size) + 1, Math.ceil(size) + 1);
    context.clip();
    context.fillStyle = getColor("sea");
    context.fill();
    context.translate(left, top);
    context.scale(size / extent, size / extent);
    for (const [name, colorName] of [["earth", "land"], ["parks", "park"], ["water", "sea"], ["buildings", "building"]]) {
      context.fillStyle = getColor(colorName);
      if (layers[name]) context.fill(layers[name]);
    }
    const pixelWidth = Math.min(3, Math.sqrt(view.scale * mapData.worldSize / 2 ** 22));
    for (const [name, colorName, width] of [["paths", "line", 0.4], ["streets", "street", 2], ["main_roads", "road", 3.5]]) {
      Object.assign(context, { strokeStyle: getColor(colorName), lineCap: "round", lineWidth: width * pixelWidth * extent / size });
      if (layers[name]) context.stroke(layers[name]);
    }
    context.restore();
    return zoom < 14 || size < 900 ? [] : labels.map(([name, u, v, angle]) => [name, left + u * size, top + v * size, angle]);
  }

  function drawRoute(getColor) {
    context.save();
    context.beginPath();
    for (const index of indexes.filter(hasTime)) context.lineTo(...toScreen(mapData.points[index]));
    Object.assign(context, { strokeStyle: getColor("accent"), lineWidth: 2, globalAlpha: 0.55 });
    context.stroke();
    context.restore();
  }

  function layOutPins() {
    const pins = [];
    for (const index of indexes) {
      const [x, y] = toScreen(mapData.points[index]);
      if (x < -PIN_SIZE || y < -PIN_SIZE || x > getWidth() + PIN_SIZE || y > getHeight() + PIN_SIZE) continue;
      const nearbyPin = pins.find((pin) => Math.abs(pin.x - x) < PIN_SIZE && Math.abs(pin.y - y) < PIN_SIZE);
      nearbyPin ? nearbyPin.members.push(index) : pins.push({ x, y, members: [index] });
    }
    getChild("pins").replaceChildren(...pins.map(createPinButton));
    return pins.map(({ x, y }) => [x - PIN_SIZE / 2, y - PIN_SIZE / 2, x + PIN_SIZE / 2, y + PIN_SIZE / 2]);
  }

  function createPinButton({ x, y, members }) {
    const button = document.createElement("button");
    button.title = button.ariaLabel = getLabel(members[0]) + (members.length > 1 ? ` and ${members.length - 1} more` : "");
    Object.assign(button.style, { left: `${x}px`, top: `${y}px`, backgroundImage: `url("${getThumbnail(members[0])}")` });
    if (members.length > 1) button.appendChild(document.createElement("b")).textContent = members.length;
    button.onclick = () => {
      const fittedView = computeFittedView(members, Infinity);
      fittedView.scale < MAX_SCALE / 2 && fittedView.scale > view.scale ? setView(fittedView) : openPhotos(members);
    };
    return button;
  }

  function drawLabels(getColor, occupiedBoxes, streetLabels) {
    Object.assign(context, {
      font: "12px Inter, system-ui, sans-serif", textAlign: "center", textBaseline: "middle",
      fillStyle: getColor("muted"), strokeStyle: getColor("land"), lineWidth: 3,
    });
    const placeLabels = mapData.labels.map(([name, ...point]) => [name, ...toScreen(point), 0]);
    for (const [name, x, y, angle] of [...placeLabels, ...streetLabels]) {
      const [halfWidth, halfHeight] = [Math.cos, Math.sin].map((project) => 4 * name.length * Math.abs(project(angle)) + 16);
      const box = [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight];
      if (x < 0 || y < 0 || x > getWidth() || y > getHeight()) continue;
      if (occupiedBoxes.some((other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3])) continue;
      occupiedBoxes.push(box);
      context.save();
      context.translate(x, y);
      context.rotate(angle);
      context.strokeText(name, 0, 0);
      context.fillText(name, 0, 0);
      context.restore();
    }
  }

  function drawScale() {
    const kmPerPixel = EQUATOR_KM / mapData.worldSize / view.scale / Math.cosh(Math.PI * (1 - 2 * view.y / mapData.worldSize));
    const power = 10 ** Math.floor(Math.log10(110 * kmPerPixel));
    const km = power * [5, 2, 1].find((multiplier) => multiplier * power <= 110 * kmPerPixel);
    getChild("scale").style.width = `${km / kmPerPixel}px`;
    getChild("scale").textContent = km < 1 ? `${Math.round(km * 1000)} m` : `${km} km`;
  }

  function getOffsetFromCenter({ clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left - getWidth() / 2, clientY - top - getHeight() / 2];
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, getOffsetFromCenter(event));
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const previous = pointers.get(event.pointerId), current = getOffsetFromCenter(event);
    if (!previous) return;
    pointers.set(event.pointerId, current);
    const other = [...pointers.values()].find((point) => point !== current);
    const getDistance = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
    other ? zoom(getDistance(current) / getDistance(previous), other) : pan(current[0] - previous[0], current[1] - previous[1]);
  };
  canvas.ondblclick = (event) => zoom(2, getOffsetFromCenter(event));
  element.addEventListener("wheel", (event) => {
    // The wheel scrolls the page until the map has been clicked. A trackpad's pinch comes with ctrlKey.
    if (!event.ctrlKey && !element.contains(document.activeElement)) return;
    event.preventDefault();
    zoom(2 ** (-event.deltaY / (event.ctrlKey ? 100 : 300)), getOffsetFromCenter(event));
  }, { passive: false });
  element.onkeydown = (event) => {
    const action = {
      ArrowLeft: () => pan(80, 0), ArrowRight: () => pan(-80, 0), ArrowUp: () => pan(0, 80), ArrowDown: () => pan(0, -80),
      "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5),
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey) { event.preventDefault(); action(); }
  };
  getChild("zoom-in").onclick = () => zoom(2);
  getChild("zoom-out").onclick = () => zoom(0.5);
  getChild("zoom-all").onclick = fitView;
  new ResizeObserver(() => setView(view)).observe(element);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => setView(view);

  return { showPhotos(photoIndexes) { indexes = photoIndexes.filter((index) => mapData.points[index]); fitView(); } };
}
