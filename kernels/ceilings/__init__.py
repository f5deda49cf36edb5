from warpboard import Suite

suite = Suite("ceilings")
