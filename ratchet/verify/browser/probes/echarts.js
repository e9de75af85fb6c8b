// echarts: each series has a view, whose group holds its shapes and labels.
import * as echarts from "echarts/core";

function groupsOf(chart) {
  const model = chart.getModel();
  if (!model) return [];
  const series = model.getSeries();
  // A pie with no data draws a grey ring, and a map draws its regions in any case.
  const filled = series.filter((each) => each.getData().count() > 0);
  const drawings = ["geo", "graphic"].flatMap((mainType) => model.findComponents({ mainType }));
  const views = [
    ...filled.map((each) => chart.getViewOfSeriesModel(each)),
    ...(series.length ? [] : drawings.map((each) => chart.getViewOfComponentModel(each))),
  ];
  return views.map((view) => view.group).filter((group) => !group.ignore);
}

__ratchet.probe(() =>
  [...document.querySelectorAll("[_echarts_instance_]")].flatMap((element) => {
    const chart = echarts.getInstanceByDom(element);
    if (!chart) return [];
    const groups = groupsOf(chart);
    // echarts-gl draws on WebGL layers, outside the groups.
    const layers = Object.values(chart.getZr().painter.getLayers?.() ?? {});
    const showGl = __ratchet.byStyle(
      layers.filter((layer) => layer.renderer).map((layer) => layer.dom),
    );
    const show = (visible) => {
      for (const group of groups) group.attr("ignore", !visible);
      showGl(visible);
      chart.getZr().refreshImmediately();
    };
    const hasRows = () => {
      const model = chart.getModel();
      const shown = model?.getSeries().filter((each) => !model.isSeriesFiltered(each));
      return shown?.some((each) => each.getData().count() > 0);
    };
    return { element, show, hasRows };
  }),
);
