// A surface that ripples, shows through, and shines at its rim. Give its material the additive blend mode.
uniform color tint = color(0.25, 0.88, 1.0);
uniform float bandsPerMetre = 12.0;
uniform float ripple = 0.02;

void moveVertex(inout MeshVertex vertex) {
    vertex.offset = vertex.normal * ripple * sin(vertex.position.y * 9.0 + 2.0 * PI * cycle(1.5));
}

void shadeSurface(inout Surface surface) {
    float rim = pow(1.0 - abs(dot(surface.normal, surface.view)), 2.0);
    float band = smoothstep(0.3, 0.7, fract(surface.position.y * bandsPerMetre - cycle(0.8)));
    surface.color = vec4(tint.rgb * (0.12 + 0.25 * band + 1.6 * rim), tint.a);
}
