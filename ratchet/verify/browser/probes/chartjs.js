// chart.js: a chart draws the datasets that are marked visible.
import * as ChartJs from "chart.js";

__ratchet.probe(() =>
  Object.values(ChartJs.Chart.instances).map((chart) => {
    // A resize that waits for the next draw would otherwise be taken for data.
    if (chart._resizeBeforeDraw) chart.draw();
    const datasets = chart.getSortedVisibleDatasetMetas();
    const show = (visible) => {
      for (const dataset of datasets) dataset.visible = visible;
      chart.draw();
    };
    const hasRows = () => datasets.some((dataset) => dataset.data.length > 0);
    return { element: chart.canvas, show, hasRows };
  }),
);
