// Calls cmm as a Unity script would: a map from an asset's bytes, a fixed update, and one bulk read.
// Usage: mono Walkers.exe MAP.cmm

using System;
using System.IO;

// In Unity this is a MonoBehaviour, and the bytes are a TextAsset's. Unity's x and z are x and y here, and its y is z.
public sealed class Walkers
{
    const double Radius = 0.25, FixedDeltaTime = 0.02;
    public readonly CmmPoint[] Positions = new CmmPoint[40];
    CmmCrowd crowd;

    public void Awake(byte[] mapBytes)
    {
        Cmm.Check(Cmm.cmm_map_from_bytes(mapBytes, (UIntPtr)mapBytes.Length, out CmmMap map));
        Cmm.Check(Cmm.cmm_crowd_new(map, Cmm.CMM_MODEL_ANTICIPATION, 7, (UIntPtr)1, out crowd));
        Cmm.Check(Cmm.cmm_map_free(map));
        Cmm.Check(Cmm.cmm_crowd_find_places(crowd, Radius, Positions, (UIntPtr)Positions.Length));
        foreach (CmmPoint place in Positions)
        {
            Cmm.Check(Cmm.cmm_crowd_add(crowd, place, Radius, 0, out CmmAgent agent));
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
        var starts = (CmmPoint[])walkers.Positions.Clone();
        for (int step = 0; step < 150; step++) walkers.FixedUpdate();
        walkers.OnDestroy();

        double mean = 0;
        for (int index = 0; index < starts.Length; index++)
        {
            double x = walkers.Positions[index].x - starts[index].x, y = walkers.Positions[index].y - starts[index].y;
            mean += Math.Sqrt(x * x + y * y) / starts.Length;
        }
        Console.WriteLine($"they have walked {mean:F1} m in 3 s");
        return mean > 2 && mean < 5 ? 0 : 1;
    }
}
