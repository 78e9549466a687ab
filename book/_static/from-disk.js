// On a page opened from disk, a browser ignores a link's `download`, and will not fetch a file.
// It does load scripts, so beside each download and each page X, the build puts X.js with its text.
function textOf(address) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: `${address}.js`, onerror: reject });
    script.onload = () => resolve(script.content);
    document.head.append(script);
  });
}

// Search fetches each page that it finds, to show the words around the match.
if (location.pathname.endsWith("/search.html")) {
  window.fetch = async (address) => new Response(await textOf(address));
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest?.('a.download, a[href*="_sources/"]');
  if (!link) return;
  if (location.protocol === "file:") {
    event.preventDefault();
    const href = URL.createObjectURL(new Blob([await textOf(link.href)], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: link.pathname.split("/").pop() }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } else link.download = "";
});
