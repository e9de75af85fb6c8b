// vega: also draws Vega-Lite. Its scene graph gives each set of items a role.
import * as vega from "vega";

const GUIDE = /^(axis|legend|title|(row|column)-(title|header|footer))/;
const views = new Set();
const prototype = vega.View?.prototype ?? {};
const initialize = prototype.initialize;
prototype.initialize = function (...args) {
  views.add(this);
  return initialize.apply(this, args);
};

function marksIn(mark) {
  if (GUIDE.test(mark.role)) return [];
  if (mark.marktype !== "group") return /_brush|_voronoi/.test(mark.name) ? [] : mark.items;
  return mark.items.flatMap((group) => (group.items ?? []).flatMap(marksIn));
}

__ratchet.probe(() =>
  [...views].map((view) => {
    const { root } = view.scenegraph();
    const items = marksIn(root).map((item) => [item, item.opacity]);
    const show = (visible) => {
      for (const [item, opacity] of items) {
        item.opacity = visible ? opacity : 0;
        view._renderer.dirty(item);
      }
      view._renderer.render(root);
    };
    return { element: view.container(), show, hasRows: () => items.length > 0 };
  }),
);
