// launch: render<<<1, 12x12>>>(*f32[144])

const Vec3 = @Vector(3, f32);

fn dot(a: Vec3, b: Vec3) f32 {
    return @reduce(.Add, a * b);
}

fn scaled(v: Vec3, factor: f32) Vec3 {
    return v * @as(Vec3, @splat(factor));
}

fn normalized(v: Vec3) Vec3 {
    return scaled(v, 1 / @sqrt(dot(v, v)));
}

const Ray = struct { origin: Vec3 = @splat(0), direction: Vec3 };
const Hit = struct { distance: f32, normal: Vec3 };

const Sphere = struct {
    centre: Vec3,
    radius: f32,

    fn hit(sphere: Sphere, ray: Ray) ?Hit {
        const offset = ray.origin - sphere.centre;
        const b = dot(offset, ray.direction);
        const discriminant = b * b - dot(offset, offset) + sphere.radius * sphere.radius;
        if (discriminant < 0) return null;
        const distance = -b - @sqrt(discriminant);
        return .{ .distance = distance, .normal = normalized(offset + scaled(ray.direction, distance)) };
    }
};

const scene = [_]Sphere{
    .{ .centre = .{ 0, 0, -3 }, .radius = 1.5 },
    .{ .centre = .{ 1, 1, -2 }, .radius = 0.6 },
    .{ .centre = .{ -2, -1.5, -4 }, .radius = 2 },
};
const light = normalized(.{ 1, 2, 2 });

export fn render(image: *[12][12]f32) callconv(.kernel) void {
    const x: f32 = @floatFromInt(@workItemId(0));
    const y: f32 = @floatFromInt(@workItemId(1));
    const ray = Ray{ .direction = normalized(.{ x / 6 - 1, y / 6 - 1, -1 }) };
    var closest: ?Hit = null;
    for (scene) |sphere| {
        const hit = sphere.hit(ray) orelse continue;
        if (closest == null or hit.distance < closest.?.distance) closest = hit;
    }
    image[@workItemId(1)][@workItemId(0)] = if (closest) |hit| @max(0, dot(hit.normal, light)) else -1;
}
