// Calls cmm as a Unity script would: a map from an asset's bytes, a fixed update, and one bulk read.
// Usage: mono Walkers.exe MAP.cmm

using System;
using System.IO;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Sequential)]
public struct Handle
{
    public ulong Id;
}

// Unity's x and z are X and Y here, and its y is Z.
[StructLayout(LayoutKind.Sequential)]
public struct Point
{
    public double X, Y, Z;
}

public static class Cmm
{
    [DllImport("cmm")] static extern IntPtr cmm_error_message();
    [DllImport("cmm")] public static extern int cmm_map_from_bytes(byte[] bytes, UIntPtr count, out Handle map);
    [DllImport("cmm")] public static extern int cmm_map_free(Handle map);
    [DllImport("cmm")] public static extern int cmm_crowd_new(Handle map, uint model, ulong seed, UIntPtr threads, out Handle crowd);
    [DllImport("cmm")] public static extern int cmm_crowd_find_places(Handle crowd, double radius, [Out] Point[] places, UIntPtr count);
    [DllImport("cmm")] public static extern int cmm_crowd_add(Handle crowd, Point position, double radius, double speed, out Handle agent);
    [DllImport("cmm")] public static extern int cmm_crowd_roam(Handle crowd, Handle agent);
    [DllImport("cmm")] public static extern int cmm_crowd_step(Handle crowd, double seconds);
    [DllImport("cmm")] public static extern int cmm_crowd_read(Handle crowd, [Out] Handle[] agents, [Out] Point[] positions, [Out] Point[] velocities, UIntPtr capacity, out UIntPtr count);
    [DllImport("cmm")] public static extern int cmm_crowd_free(Handle crowd);

    public static void Check(int status)
    {
        if (status != 0) throw new InvalidOperationException(Marshal.PtrToStringAnsi(cmm_error_message()));
    }
}

// In Unity this is a MonoBehaviour, and the bytes are a TextAsset's.
public sealed class Walkers
{
    const double Radius = 0.25, FixedDeltaTime = 0.02;
    public readonly Point[] Positions = new Point[40];
    Handle crowd;

    public void Awake(byte[] mapBytes)
    {
        Cmm.Check(Cmm.cmm_map_from_bytes(mapBytes, (UIntPtr)mapBytes.Length, out Handle map));
        Cmm.Check(Cmm.cmm_crowd_new(map, 0, 7, (UIntPtr)1, out crowd));
        Cmm.Check(Cmm.cmm_map_free(map));
        Cmm.Check(Cmm.cmm_crowd_find_places(crowd, Radius, Positions, (UIntPtr)Positions.Length));
        foreach (Point place in Positions)
        {
            Cmm.Check(Cmm.cmm_crowd_add(crowd, place, Radius, 0, out Handle agent));
            Cmm.Check(Cmm.cmm_crowd_roam(crowd, agent));
        }
    }

    public void FixedUpdate()
    {
        Cmm.Check(Cmm.cmm_crowd_step(crowd, FixedDeltaTime));
        Cmm.Check(Cmm.cmm_crowd_read(crowd, null, Positions, null, (UIntPtr)Positions.Length, out UIntPtr count));
    }

    public void OnDestroy() => Cmm.Check(Cmm.cmm_crowd_free(crowd));

    static int Main(string[] words)
    {
        var walkers = new Walkers();
        walkers.Awake(File.ReadAllBytes(words[0]));
        var starts = (Point[])walkers.Positions.Clone();
        for (int step = 0; step < 150; step++) walkers.FixedUpdate();
        walkers.OnDestroy();

        double mean = 0;
        for (int index = 0; index < starts.Length; index++)
        {
            double x = walkers.Positions[index].X - starts[index].X, y = walkers.Positions[index].Y - starts[index].Y;
            mean += Math.Sqrt(x * x + y * y) / starts.Length;
        }
        Console.WriteLine($"they have walked {mean:F1} m in 3 s");
        return mean > 2 && mean < 5 ? 0 : 1;
    }
}
