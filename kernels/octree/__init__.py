from warpboard import Suite

suite = Suite("octree")
