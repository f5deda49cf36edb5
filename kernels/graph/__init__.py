from warpboard import Suite

suite = Suite("graph")
