"""The kernels built on TMA and `wgmma`."""
