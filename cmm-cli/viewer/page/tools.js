// The blocks, as the user edits and saves them.

import { attempt } from "./messages.js";
import { ask, post } from "./server.js";

/** @import { Grip } from "./gestures.js" */
/** @import { Block, Point } from "./server.js" */

export class BlockTool {
  /** @type {number | undefined} */
  selected;
  /** @type {Block | undefined} where the one in hand is, until the server has it there */
  dragged;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /**
   * Takes hold of a block. It moves when it is let go.
   * @param {Block} block
   * @param {(pixel: Point) => Point} [pointAt] Without it, the block is only selected.
   * @returns {Grip}
   */
  grip(block, pointAt) {
    this.selected = block.id;
    this.onChange();
    const held = { ...block };
    const drag = (/** @type {Point} */ from, /** @type {Point} */ to) => {
      if (!pointAt) return;
      const [before, after] = [pointAt(from), pointAt(to)];
      held.centre = [held.centre[0] + after[0] - before[0], held.centre[1] + after[1] - before[1]];
      this.dragged = held;
      this.onChange();
    };
    const drop = async () => {
      if (this.dragged) await attempt(() => ask({ do: "move_block", id: held.id, to: held.centre }));
      this.dragged = undefined;
      this.onChange();
    };
    return { drag, drop };
  }

  /** @param {Block[]} blocks */
  asShown(blocks) {
    return blocks.map((block) => (block.id === this.dragged?.id ? this.dragged : block));
  }

  async removeSelected() {
    if (this.selected !== undefined) await ask({ do: "remove_block", id: this.selected });
    this.selected = undefined;
  }
}

/**
 * Hands the browser a file to download.
 * @param {"map" | "scenario"} kind
 * @param {string} name of the file that is shown
 */
export async function save(kind, name) {
  const href = URL.createObjectURL(await (await post({ do: `save_${kind}` })).blob());
  const download = `${name.replace(/\.[^.]*$/, "")}-edited.${kind === "map" ? "cmm" : "toml"}`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
