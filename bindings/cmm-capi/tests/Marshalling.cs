// Holds Cmm.cs to the header, and to the library's layout of bool, text and structs. Usage: mono Marshalling.exe cmm.h

using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;

static class Marshalling
{
    static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception(what);
    }

    static CmmPoint At(double x, double y) => new CmmPoint { x = x, y = y };

    static void TestCompleteness(string header)
    {
        string code = Regex.Replace(header, "//.*", "");
        foreach (Match function in Regex.Matches(code, @"\b(cmm_\w+)\(([^)]*)\)"))
        {
            var method = typeof(Cmm).GetMethod(function.Groups[1].Value);
            int count = function.Groups[2].Value.Split(',').Count(parameter => parameter != "void");
            Expect(method != null && method.GetParameters().Length == count, function.Value);
        }
        foreach (Match constant in Regex.Matches(code, @"#define (CMM_\w+) (\d+)"))
            Expect(typeof(Cmm).GetField(constant.Groups[1].Value).GetValue(null).ToString() == constant.Groups[2].Value, constant.Value);
        Marshal.PrelinkAll(typeof(Cmm));
    }

    static void Main(string[] words)
    {
        TestCompleteness(File.ReadAllText(words[0]));

        const string Ladder = "Leiter über 城";
        Cmm.Check(Cmm.cmm_level_new(out CmmLevel level));
        Cmm.Check(Cmm.cmm_level_add_polygon(level, Cmm.CMM_WALKABLE, new[] { At(0, 0), At(20, 0), At(20, 10), At(0, 10) }, (UIntPtr)4));
        foreach (bool isOneWay in new[] { false, true })
            Cmm.Check(Cmm.cmm_level_add_link(level, Ladder, new CmmLink { from = At(1, 1), to = At(9, 9), cost = 7, is_one_way = isOneWay }));
        Cmm.Check(Cmm.cmm_map_bake(level, out CmmMap map));

        var links = new CmmLink[2];
        Cmm.Check(Cmm.cmm_map_links(map, links, (UIntPtr)2, out UIntPtr count));
        Expect(!links[0].is_one_way && links[1].is_one_way && links[1].cost == 7, "bool in an array of structs");
        var tag = new byte[64];
        Cmm.Check(Cmm.cmm_map_link_tag(map, UIntPtr.Zero, tag, (UIntPtr)tag.Length, out count));
        Expect(Encoding.UTF8.GetString(tag, 0, (int)count - 1) == Ladder, "text there and back");

        Cmm.Check(Cmm.cmm_planner_new(map, out CmmPlanner planner));
        bool hasHit = true;
        Cmm.Check(Cmm.cmm_planner_cast(planner, At(2, 5), At(9, 5), 0.5, out _, out hasHit));
        Expect(!hasHit, "false as a result");
        Cmm.Check(Cmm.cmm_planner_cast(planner, At(2, 5), At(29, 5), 0.5, out _, out hasHit));
        Expect(hasHit, "true as a result");
        var refusal = new CmmException(Cmm.cmm_planner_set_door(planner, "Tür", true));
        Expect(refusal.Status == CmmStatus.CMM_BAD_ARGUMENT && refusal.Message.Contains("`Tür`"), "text in an error");

        Cmm.Check(Cmm.cmm_crowd_new(map, Cmm.CMM_MODEL_ANTICIPATION, 1, (UIntPtr)1, out CmmCrowd crowd));
        Cmm.Check(Cmm.cmm_crowd_add(crowd, At(5, 5), 0.5, 2, out CmmAgent agent));
        Cmm.Check(Cmm.cmm_crowd_hold(crowd, agent, true));
        Cmm.Check(Cmm.cmm_crowd_navigation(crowd, agent, out CmmNavigation now));
        Expect(!now.is_link_reversed && !now.is_paused && now.is_held && !now.is_manual && now.speed == 2, "bools side by side");
    }
}
