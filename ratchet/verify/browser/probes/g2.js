// @antv/g2: marks and their labels are classed shapes in a scene graph.
import * as G2 from "@antv/g2";

const ANNOTATIONS = new Set(["lineX", "lineY", "rangeX", "rangeY", "range", "connector", "text"]);
const charts = new Set();
const prototype = G2.Runtime?.prototype ?? {};
const render = prototype.render;
prototype.render = function (...args) {
  charts.add(this);
  return render.apply(this, args);
};

const leaves = (spec) => (spec.children?.length ? spec.children.flatMap(leaves) : [spec.type]);

function marksOf(chart, canvas) {
  const marks = canvas.document.getElementsByClassName("element");
  // A few reference lines or notes are the data only in a chart that has nothing else.
  const declared = leaves(chart.options()).filter((type) => !/^(axis|legend)/.test(type));
  const isFew = (type) => marks.filter((mark) => mark.markType === type).length <= 3;
  const notes = declared.filter((type) => ANNOTATIONS.has(type) && isFew(type));
  const data =
    notes.length < declared.length ? marks.filter((mark) => !notes.includes(mark.markType)) : marks;
  // Labels tell the values of marks that cannot be seen, unless those have no position.
  const placed = new Set(data.filter(isPlaced));
  const labels = canvas.document.getElementsByClassName("label");
  return [...data, ...labels.filter((label) => placed.has(label.attributes.dependentElement))];
}

const isPlaced = (mark) => mark.__data__?.points?.flat().every(Number.isFinite);

__ratchet.probe(() =>
  [...charts].flatMap((chart) => {
    const { canvas } = chart.getContext();
    if (!canvas) return [];
    let hidden = [];
    const show = (visible) => {
      if (!visible) {
        const shapes = marksOf(chart, canvas).flatMap((mark) => [
          mark,
          ...mark.findAll(() => true),
        ]);
        hidden = shapes.filter((shape) => shape.isVisible());
      }
      for (const shape of hidden) shape.style.visibility = visible ? "visible" : "hidden";
      canvas.render();
    };
    const element = canvas.getContextService().getDomElement();
    return { element, show, hasRows: () => marksOf(chart, canvas).length > 0, followsClock: true };
  }),
);
