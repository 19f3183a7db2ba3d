// Between the world's axes and upright ones, whose +Y is the scene's up.
#define light_upright(v) (materialParams.zUp ? (v).xzy * vec3(1.0, 1.0, -1.0) : (v))
#define light_fromUpright(v) (materialParams.zUp ? (v).xzy * vec3(1.0, -1.0, 1.0) : (v))
