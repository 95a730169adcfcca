const form = document.getElementById("filters");
const controls = form.elements;
const items = [...document.querySelectorAll(".item")];
const hasText = (element, query) => element.textContent.toLowerCase().includes(query);
const isVisible = (element) => !element.hidden;

function applyFilters() {
  const query = controls.text.value.trim().toLowerCase();
  const status = controls.status.value;
  for (const item of items) {
    const hasTitleMatch = hasText(item.querySelector("h2"), query);
    const sections = [...item.querySelectorAll("section")];
    for (const section of sections) {
      const isSeveritySelected = controls[section.dataset.severity]?.checked ?? true;
      section.hidden = !(isSeveritySelected && (hasTitleMatch || hasText(section, query)));
    }
    const hasMatch = sections.length ? sections.some(isVisible) : hasText(item, query);
    item.hidden = !hasMatch || (status !== "" && status !== item.dataset.status);
    if (query && hasMatch) item.open = true;
  }
  controls.visibleCount.value = `${items.filter(isVisible).length} of ${items.length} shown`;
}

function toggleTheme() {
  const style = document.documentElement.style;
  const preferredScheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferredScheme) === "dark" ? "light" : "dark";
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
controls.theme.addEventListener("click", toggleTheme);
form.hidden = false;
applyFilters();
