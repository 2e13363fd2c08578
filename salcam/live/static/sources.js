// The list of sources, and this browser's camera or file when the server asks for it.

import { stayAwake } from "./awake.js";
import { Capture } from "./capture.js";
import { byId, onChange } from "./dom.js";

export class Sources {
  #capture;

  /** `onNewFile()` is called when the user picks a file. */
  constructor(link, onNewFile) {
    this.#capture = new Capture(link);
    const [list, file] = [byId("source"), byId("file")];
    list.onfocus = list.onpointerdown = () => link.send({ list_sources: true });
    list.onchange = () => {
      this.show.forget();
      link.change({ source: list.value });
    };
    file.onchange = () => {
      link.hasFile = file.files.length > 0;
      onNewFile();
      this.supply.forget();
      link.change({ source: "browser-file" });
    };
  }

  show = onChange((sources, source) => {
    this.#list(sources);
    byId("source").value = source;
    byId("file-field").hidden = source !== "browser-file";
  });

  #list = onChange((sources) => byId("source").replaceChildren(...sources.map(([id, label]) => new Option(label, id))));

  /** Send the frames of the source with this id, or of none. */
  supply = onChange((source) => {
    if (source === "browser-file") this.#capture.useFile(byId("file").files[0]);
    else if (source) this.#capture.useCamera();
    else this.#capture.stop();
    stayAwake(Boolean(source));
  });

  freeze = onChange((frozen) => this.#capture.pauseFile(frozen));
}
