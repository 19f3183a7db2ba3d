// CompileWater gives these in this order.
uniform color shallow;
uniform color deep;
uniform color foamColor;
// Their height, length, speed and direction.
uniform vec4 waves;
// At which it is deep, and at which it foams.
uniform vec2 depths;

// The slope along X and Z, and the height. Each wave is shorter than the last, and travels as gravity
// has it. Those that are too short for `detail` metres to show are left out.
vec3 swell(vec2 place, float detail, int count) {
    vec3 sum = vec3(0.0);
    float span = waves.y;
    float height = 0.21 * waves.x;
    for (int i = 0; i < count; ++i) {
        float angle = waves.w + sin(float(i) * 2.4) * (0.6 + 0.15 * float(i));
        vec2 way = vec2(cos(angle), -sin(angle)) * (2.0 * PI / span);
        float phase = dot(way, place) - 2.0 * PI * cycle(sqrt(2.0 * PI * span / 9.81) / max(waves.z, 1e-20)) + float(i * i);
        sum += vec3(way * cos(phase), sin(phase)) * height * smoothstep(2.0 * detail, 8.0 * detail + 1e-9, span);
        span *= 0.63;
        height *= 0.58;
    }
    return sum;
}

void moveVertex(inout MeshVertex vertex) {
    vertex.offset += light_fromUpright(vec3(0.0, 1.0, 0.0)) * swell(light_upright(vertex.position).xz, 0.0, 3).z;
}

void shadeSurface(inout Surface surface) {
    vec2 place = light_upright(surface.position).xz;
    float detail = max(length(dFdx(place)), length(dFdy(place)));
    vec3 wave = swell(place, detail, 9);
    surface.normal = normalize(surface.normal - light_fromUpright(vec3(wave.x, 0.0, wave.y)) * sign(light_upright(surface.normal).y));

    float through = max(sceneDepth() - surface.depth, 0.0) * surface.distance / surface.depth;
    vec4 water = mix(shallow, deep, smoothstep(0.0, 1.0, sqrt(min(through / depths.x, 1.0))));
    // At a glancing angle it mirrors the sky, and hides its bed.
    water.a = mix(water.a, 1.0, pow(1.0 - abs(dot(surface.normal, surface.view)), 5.0));

    float shore = 1.0 - min(through * abs(light_upright(surface.view).y) / max(depths.y, 1e-9), 1.0);
    vec2 drift = place * (20.0 / waves.y) + wave.xy * 6.0;
    float lace = noise(vec3(drift, 0.0)) * 0.6 + noise(vec3(drift * 2.7, 5.0)) * 0.4;
    float foam = depths.y > 0.0 ? smoothstep(0.0, 0.25, shore * 1.25 - lace) * foamColor.a : 0.0;
    surface.color *= mix(water, vec4(foamColor.rgb, 1.0), foam);
    surface.roughness = mix(surface.roughness, 1.0, foam);
}
