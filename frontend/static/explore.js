import { api } from "./api.js";

const { figure } = await api(`/views/explore${location.search}`);
const layout = { ...figure.layout, margin: { t: 16 }, legend: { orientation: "h", y: -0.2 } };
Plotly.newPlot("chart", figure.data, layout, { responsive: true, displaylogo: false });
