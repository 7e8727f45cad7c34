// Loads the site's files and starts the wasm. Everything else is Rust.
//
// Each file comes wrapped in a classic script, because that is the one way to load it that works on
// a plain server, in a sandboxed frame and from file:// alike. A saved page has them inline.
(() => {
  /** @type {(selector: string) => HTMLElement[]} */
  const takeOut = (selector) => {
    const elements = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
    for (const element of elements) element.remove();
    return elements;
  };
  const inline = new Map(takeOut("[data-asset]").map((e) => [e.dataset.asset, e.textContent ?? ""]));
  const savedLink = takeOut("[data-link]")[0]?.textContent ?? "";
  const shell = `<!doctype html>${document.documentElement.outerHTML}`;

  /** @type {Record<string, string>} */
  const addresses = JSON.parse(document.getElementById("assets")?.textContent ?? "");

  /** Gzipped, in Base64. @type {(name: string) => Promise<string>} */
  const packed = (name) =>
    new Promise((resolve, reject) => {
      const saved = inline.get(name);
      if (saved) return resolve(saved);
      const fail = () => reject(new Error(`Could not load ${name}. Check the connection and reload.`));
      if (inline.size > 0) return reject(new Error(`${name} was not saved in this file.`));
      const script = document.createElement("script");
      script.src = addresses[name];
      script.onerror = fail;
      script.onload = () => (script.dataset.packed ? resolve(script.dataset.packed) : fail());
      script.addEventListener("load", () => script.remove());
      document.head.append(script);
    });

  /** @type {(name: string) => Promise<Response>} */
  const unpack = async (name) => {
    const { body } = await fetch(`data:;base64,${await packed(name)}`);
    return new Response(body?.pipeThrough(new DecompressionStream("gzip")));
  };

  /** A program's JavaScript and its wasm. @type {(name: string) => Promise<[string, ArrayBuffer]>} */
  const program = (name) =>
    Promise.all([
      unpack(`${name}.js`).then((file) => file.text()),
      unpack(`${name}_bg.wasm`).then((file) => file.arrayBuffer()),
    ]);

  /** @type {(name: string) => Promise<Worker>} */
  const startWorker = async (name) => {
    const [glue, wasm] = await program(name);
    const start = `;onmessage = ({ data }) =>
      wasm_bindgen({ module_or_path: data }).then(() => postMessage(""), (e) => postMessage(String(e)))`;
    // Only a data: worker has WebGPU inside a sandboxed frame.
    const worker = new Worker(`data:text/javascript,${encodeURIComponent(glue + start)}`);
    worker.postMessage(wasm, [wasm]);
    const problem = await new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => resolve(message ?? "the browser refused it");
    });
    if (problem) throw new Error(`The model could not start (${problem}). Try a newer browser.`);
    return worker;
  };

  const gpuKind = async () => {
    const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
    if (!adapter) return "none";
    return adapter.info?.isFallbackAdapter ? "software" : "hardware";
  };

  const cipherlens = {
    names: () => (inline.size > 0 ? [...inline.keys()] : Object.keys(addresses)),
    savedLink: () => savedLink,
    shell: () => shell,
    bytes: async (/** @type {string} */ name) => new Uint8Array(await (await unpack(name)).arrayBuffer()),
    json: async (/** @type {string} */ name) => (await unpack(name)).json(),
    packed,
    startWorker,
    gpuKind,
  };
  Object.assign(window, { cipherlens });

  // A slide deck says that a slide has begun as soon as its frame loads, before the wasm can listen.
  /** @type {unknown[]} */
  const early = [];
  const keep = (/** @type {MessageEvent} */ { data }) => early.push(data);
  addEventListener("message", keep);
  const replay = () => {
    removeEventListener("message", keep);
    for (const data of early) dispatchEvent(new MessageEvent("message", { data }));
  };

  program("page")
    .then(([glue, wasm]) => new Function(`${glue}; return wasm_bindgen`)()({ module_or_path: wasm }))
    .then(replay)
    .catch((error) => {
      document.documentElement.dataset.state = "error";
      document
        .querySelector("#placeholder [role=status]")
        ?.replaceChildren(`The page could not start. ${error.message}`);
    });
})();
