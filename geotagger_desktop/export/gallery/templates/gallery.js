const getById = (id) => document.getElementById(id);
const links = [...document.querySelectorAll(".grid a")];
const tagButtons = [...document.querySelectorAll("#tags button")];
const lightbox = getById("lightbox");
const isPressed = (tagButton) => tagButton.ariaPressed === "true";
let visibleIndexes = photos.map((_, index) => index);
let slideIndexes = visibleIndexes, slidePosition = 0;

function showSlide(indexes, start) {
  slideIndexes = indexes;
  slidePosition = (start + slideIndexes.length) % slideIndexes.length;
  const photo = photos[slideIndexes[slidePosition]], link = links[slideIndexes[slidePosition]];
  const mediaElement = photo.video
    ? Object.assign(document.createElement("video"), { src: photo.video, poster: link.href, controls: true })
    : Object.assign(new Image(), { src: link.href, alt: link.firstChild.alt, draggable: false });
  getById("stage").replaceChildren(mediaElement);
  getById("caption").textContent = photo.caption;
  getById("details").textContent = photo.details;
  getById("keywords").textContent = photo.tags.join(" · ");
  getById("credit").textContent = photo.credit;
  getById("counter").textContent = `${slidePosition + 1} / ${slideIndexes.length}`;
  new Image().src = links[slideIndexes[(slidePosition + 1) % slideIndexes.length]].href;
  if (!lightbox.open) lightbox.showModal();
}
const stepSlide = (delta) => showSlide(slideIndexes, slidePosition + delta);

links.forEach((link, index) => link.addEventListener("click", (event) => {
  event.preventDefault();
  showSlide(visibleIndexes, visibleIndexes.indexOf(index));
}));
getById("previous").onclick = () => stepSlide(-1);
getById("next").onclick = () => stepSlide(1);
getById("close").onclick = () => lightbox.close();
lightbox.onclose = () => getById("stage").replaceChildren();
lightbox.onkeydown = ({ key }) => {
  if (key === "ArrowLeft" || key === "ArrowRight") stepSlide(key === "ArrowLeft" ? -1 : 1);
};
getById("stage").onpointerdown = (downEvent) => {
  getById("stage").onpointerup = (upEvent) => {
    const deltaX = upEvent.clientX - downEvent.clientX;
    if (Math.abs(deltaX) > 50 && upEvent.target.tagName !== "VIDEO") stepSlide(deltaX < 0 ? 1 : -1);
  };
};

const map = mapData && createMap(getById("map"), mapData, {
  getThumbnail: (index) => links[index].firstChild.src,
  getLabel: (index) => photos[index].label,
  hasTime: (index) => photos[index].hasTime,
  openPhotos: (indexes) => showSlide(indexes, 0),
});

function applyTagFilter() {
  const selectedTags = tagButtons.filter(isPressed).map((tagButton) => tagButton.value);
  const counts = new Map();
  visibleIndexes = [];
  photos.forEach((photo, index) => {
    links[index].hidden = !selectedTags.every((tag) => photo.tags.includes(tag));
    if (links[index].hidden) return;
    visibleIndexes.push(index);
    for (const tag of photo.tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  });
  for (const day of document.querySelectorAll("main section")) day.hidden = !day.querySelector("a:not([hidden])");
  for (const tagButton of tagButtons) {
    tagButton.hidden = !counts.has(tagButton.value);
    tagButton.lastChild.textContent = counts.get(tagButton.value);
  }
  getById("status").querySelector("span").textContent = selectedTags.length ? `${visibleIndexes.length} of ${photos.length}` : "";
  getById("clear").hidden = !selectedTags.length;
  updateMoreButton();
  map?.showPhotos(visibleIndexes);
}

function updateMoreButton() {
  getById("more").hidden = getById("tags").scrollHeight <= getById("tags").clientHeight;
}

if (tagButtons.length) {
  for (const tagButton of tagButtons) tagButton.onclick = () => { tagButton.ariaPressed = !isPressed(tagButton); applyTagFilter(); };
  getById("clear").onclick = () => { for (const tagButton of tagButtons) tagButton.ariaPressed = false; applyTagFilter(); };
  getById("more").onclick = () => { getById("tags").classList.add("open"); updateMoreButton(); };
  new ResizeObserver(updateMoreButton).observe(getById("tags"));
}
map?.showPhotos(visibleIndexes);
