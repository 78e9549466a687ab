// A browser ignores a link's `download` on a page opened from disk, and will not fetch a file there.
// It does load scripts, so the build puts each download in one: X.js calls saveDownload with X's text.
function saveDownload(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest?.('a.download, a[href*="_sources/"]');
  if (!link) return;
  if (location.protocol === "file:") {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  } else link.download = "";
});
