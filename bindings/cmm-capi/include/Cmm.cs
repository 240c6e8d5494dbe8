// cmm for C#. This file is generated from the library's source, and cmm.h states the contract.

using System;
using System.Runtime.InteropServices;

/// <summary>A call that did not end in CMM_OK.</summary>
public sealed class CmmException : Exception
{
    public readonly CmmStatus Status;

    public CmmException(CmmStatus status) : base(Marshal.PtrToStringUTF8(Cmm.cmm_error_message())) { Status = status; }
}

/// <summary>Costs, exclusions and doors that some agents of one crowd go by. Zero is none.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmProfile
{
    public ulong id;
}

/// <summary>Agents on a map.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmCrowd
{
    public ulong id;
}

/// <summary>An agent of one crowd.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmAgent
{
    public ulong id;
}

/// <summary>What befell an agent or a group. The other handle is zero.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmEvent
{
    public uint kind;
    public CmmAgent agent;
    public CmmGroup group;
}

/// <summary>Lays obstacles, ground, areas, links and doors over a map. With floors, each is on that of the mean height of its points.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmEditor
{
    public ulong id;
}

/// <summary>A polygon, an area, a link or a door of one editor.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmShape
{
    public ulong id;
}

/// <summary>A way between two points that is not walked: a jump, a ladder, a teleport.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmLink
{
    public CmmPoint from;
    public CmmPoint to;
    /// <summary>As so many metres of walking.</summary>
    public double cost;
    [MarshalAs(UnmanagedType.U1)] public bool is_one_way;
}

/// <summary>A group of one crowd.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmGroup
{
    public ulong id;
}

/// <summary>Geometry that is yet to be baked.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmLevel
{
    public ulong id;
}

/// <summary>A baked level. It serves every radius, and never changes.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmMap
{
    public ulong id;
}

/// <summary>An agent as it is now.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmNavigation
{
    public CmmPoint position;
    public CmmPoint velocity;
    /// <summary>Along its route. For a manual agent it also avoids the others.</summary>
    public CmmPoint desired_velocity;
    /// <summary>A unit vector.</summary>
    public CmmPoint facing;
    /// <summary>Where its route next turns or ends. Without a route it is its position.</summary>
    public CmmPoint next_corner;
    public double remaining_distance;
    public double radius;
    public double speed;
    public double acceleration;
    public double priority;
    public CmmProfile profile;
    /// <summary>Zero if it is in none.</summary>
    public CmmGroup group;
    /// <summary>On a link: its index among the map's, where the agent comes off, and how far it has got, from 0 to 1.</summary>
    public UIntPtr link;
    public CmmPoint link_far_end;
    public double link_share;
    /// <summary>A CMM_AGENT.</summary>
    public uint status;
    /// <summary>It goes from the link's end to its start.</summary>
    [MarshalAs(UnmanagedType.U1)] public bool is_link_reversed;
    [MarshalAs(UnmanagedType.U1)] public bool is_paused;
    [MarshalAs(UnmanagedType.U1)] public bool is_held;
    [MarshalAs(UnmanagedType.U1)] public bool is_manual;
}

/// <summary>A point. `z` is the height, which a map without floors ignores and gives as 0.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmPoint
{
    public double x;
    public double y;
    public double z;
}

/// <summary>Answers queries on one map, by costs and doors of its own.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmPlanner
{
    public ulong id;
}

/// <summary>What can be walked on in a 3D scene, in metres and degrees.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmSceneOptions
{
    /// <summary>The steepest ground.</summary>
    public double slope;
    /// <summary>The highest step.</summary>
    public double step;
    /// <summary>The lowest ceiling.</summary>
    public double headroom;
    /// <summary>The widest gap that a foot steps across.</summary>
    public double gap;
    /// <summary>The vertices and the seeds have y up. Their x, z and y are then the x, y and z of every other call.</summary>
    [MarshalAs(UnmanagedType.U1)] public bool y_up;
    /// <summary>Every triangle is ground, as in a ready-made navigation mesh.</summary>
    [MarshalAs(UnmanagedType.U1)] public bool is_nav_mesh;
}

/// <summary>The figures of a path.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmPathSummary
{
    public double length;
    public double cost;
    /// <summary>It ends short of a goal that is cut off.</summary>
    [MarshalAs(UnmanagedType.U1)] public bool is_partial;
}

/// <summary>A link that a path takes.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct CmmLinkStep
{
    /// <summary>The link leads from this point of the path to the next.</summary>
    public UIntPtr point;
    /// <summary>Its index among the map's links.</summary>
    public UIntPtr link;
}

/// <summary>How a call ended. A later release may add to these.</summary>
public enum CmmStatus
{
    CMM_OK = 0,
    CMM_NULL_POINTER = 1,
    /// <summary>A handle was freed or removed, or never made.</summary>
    CMM_STALE_HANDLE = 2,
    CMM_BAD_ARGUMENT = 3,
    /// <summary>A file could not be read or written, or is malformed.</summary>
    CMM_BAD_FILE = 4,
    /// <summary>The geometry gives no map.</summary>
    CMM_BAD_LEVEL = 5,
    /// <summary>A point is off the map, or too near a wall for the radius.</summary>
    CMM_OUTSIDE = 6,
    CMM_UNREACHABLE = 7,
    /// <summary>Nothing was written but the count that is needed.</summary>
    CMM_BUFFER_TOO_SMALL = 8,
    /// <summary>A fault of the library's own. The handles of the call can only be freed.</summary>
    CMM_INTERNAL_ERROR = 9,
}

public static class Cmm
{
    /// <summary>Throws unless a call has ended in CMM_OK.</summary>
    public static void Check(CmmStatus status)
    {
        if (status != CmmStatus.CMM_OK) throw new CmmException(status);
    }

    /// <summary>How agents avoid each other. The first is the one that is validated against people.</summary>
    public const uint CMM_MODEL_ANTICIPATION = 0;
    public const uint CMM_MODEL_SOCIAL_FORCE = 1;
    public const uint CMM_MODEL_ORCA = 2;
    /// <summary>An agent at a link waits for cmm_crowd_finish_link, so that the game can play its animation.</summary>
    public const uint CMM_MANUAL_LINKS = 1;
    /// <summary>The kinds of event. A later release may add to these.</summary>
    public const uint CMM_EVENT_ARRIVED = 0;
    public const uint CMM_EVENT_STUCK = 1;
    public const uint CMM_EVENT_AT_LINK = 2;
    public const uint CMM_EVENT_NO_ROUTE = 3;
    public const uint CMM_EVENT_GROUP_ARRIVED = 4;
    /// <summary>The kinds of group: friends, a leader with followers, a flock, and five formations.</summary>
    public const uint CMM_GROUP_SOCIAL = 0;
    public const uint CMM_GROUP_LED = 1;
    public const uint CMM_GROUP_FLOCK = 2;
    public const uint CMM_GROUP_LINE = 3;
    public const uint CMM_GROUP_COLUMN = 4;
    public const uint CMM_GROUP_WEDGE = 5;
    public const uint CMM_GROUP_CIRCLE = 6;
    public const uint CMM_GROUP_SQUARE = 7;
    /// <summary>The roles of a polygon.</summary>
    public const uint CMM_WALKABLE = 0;
    public const uint CMM_OBSTACLE = 1;
    /// <summary>What an agent is doing about its goal. A later release may add to these.</summary>
    public const uint CMM_AGENT_IDLE = 0;
    public const uint CMM_AGENT_PLANNING = 1;
    public const uint CMM_AGENT_WALKING = 2;
    /// <summary>Its goal is cut off, and it walks to the nearest place that is not.</summary>
    public const uint CMM_AGENT_PARTIAL = 3;
    public const uint CMM_AGENT_ON_LINK = 4;
    public const uint CMM_AGENT_ARRIVED = 5;
    /// <summary>It has no way to its goal, or it is stuck.</summary>
    public const uint CMM_AGENT_BLOCKED = 6;
    /// <summary>The styles of a path: taut and within 0.5% of the shortest on average, the true shortest, and smooth.</summary>
    public const uint CMM_PATH_FAST = 0;
    public const uint CMM_PATH_OPTIMAL = 1;
    public const uint CMM_PATH_SMOOTH = 2;

    /// <summary>Sends an agent to the reachable place that is nearest to a point, as a player means by a click.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_go_near(CmmCrowd crowd, CmmAgent agent, CmmPoint point);

    /// <summary>Makes an agent keep walking to another. Several surround one that stands.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_follow(CmmCrowd crowd, CmmAgent agent, CmmAgent leader);

    /// <summary>Makes an agent pick a way at each junction.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_wander(CmmCrowd crowd, CmmAgent agent);

    /// <summary>Makes an agent walk a path of your own, straight from point to point.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_walk_path(CmmCrowd crowd, CmmAgent agent, [In] CmmPoint[] points, UIntPtr count);

    /// <summary>Puts an agent at a place where it fits, at rest. It keeps its goal, its group and its chasers.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_teleport(CmmCrowd crowd, CmmAgent agent, CmmPoint to);

    /// <summary>Gives you an agent's position, or takes it back. Read its desired velocity, and call cmm_crowd_move_to.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_manual(CmmCrowd crowd, CmmAgent agent, [MarshalAs(UnmanagedType.U1)] bool is_manual);

    /// <summary>Moves an agent straight towards a point nearby, sliding along the walls. It keeps its route.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_move_to(CmmCrowd crowd, CmmAgent agent, CmmPoint to, out CmmPoint end);

    /// <summary>Knocks an agent back. In the open it goes a quarter of a metre for each m/s.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_add_impulse(CmmCrowd crowd, CmmAgent agent, CmmPoint velocity);

    /// <summary>The radius must fit where the agent is.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_radius(CmmCrowd crowd, CmmAgent agent, double radius);

    /// <summary>In metres a second squared. The default is 4.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_acceleration(CmmCrowd crowd, CmmAgent agent, double acceleration);

    /// <summary>From -100 to 100. Where there is no room to pass, the lower gives way.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_priority(CmmCrowd crowd, CmmAgent agent, double priority);

    /// <summary>Stops an agent, or lets it go on. It keeps its goal, and steps aside for others.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_pause(CmmCrowd crowd, CmmAgent agent, [MarshalAs(UnmanagedType.U1)] bool is_paused);

    /// <summary>Makes an agent immovable, or lets it go on. Others plan round a wall of such agents.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_hold(CmmCrowd crowd, CmmAgent agent, [MarshalAs(UnmanagedType.U1)] bool is_held);

    /// <summary>Makes an agent arrive so far from a point, or from the one that it follows.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_stopping_distance(CmmCrowd crowd, CmmAgent agent, double distance);

    /// <summary>Makes an agent turn to a direction. With one of zero length it faces the way that it walks.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_face(CmmCrowd crowd, CmmAgent agent, CmmPoint direction);

    /// <summary>In radians a second. The default is INFINITY.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_turn_rate(CmmCrowd crowd, CmmAgent agent, double rate);

    /// <summary>Puts an agent on the layers whose bits are set. It avoids only those who are on a layer in its mask.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_avoidance_layers(CmmCrowd crowd, CmmAgent agent, uint layers, uint mask);

    /// <summary>With CMM_MANUAL_LINKS, moves an agent that waits at a link to its far end.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_finish_link(CmmCrowd crowd, CmmAgent agent);

    /// <summary>Makes a profile of the costs and doors that a planner on the crowd's map has now.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_add_profile(CmmCrowd crowd, CmmPlanner planner, out CmmProfile profile);

    /// <summary>Replaces a profile with a planner's costs and doors. Its agents plan again.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_profile(CmmCrowd crowd, CmmProfile profile, CmmPlanner planner);

    /// <summary>Makes an agent go by a profile, or by none if that is zero.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_assign_profile(CmmCrowd crowd, CmmAgent agent, CmmProfile profile);

    /// <summary>`model` is a CMM_MODEL. `threads` is 1 for the caller's alone, and 0 for all cores; it changes no result.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_new(CmmMap map, uint model, ulong seed, UIntPtr threads, out CmmCrowd crowd);

    /// <summary>As cmm_crowd_new. `flags` is 0 or CMM_MANUAL_LINKS.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_new_with_flags(CmmMap map, uint model, ulong seed, UIntPtr threads, uint flags, out CmmCrowd crowd);

    /// <summary>Random places for `count` new agents, apart from each other and from those that are there.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_find_places(CmmCrowd crowd, double radius, [Out] CmmPoint[] places, UIntPtr count);

    /// <summary>Adds an agent that stands. A speed of 0 is drawn as for a person.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_add(CmmCrowd crowd, CmmPoint position, double radius, double speed, out CmmAgent agent);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_remove(CmmCrowd crowd, CmmAgent agent);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_go_to(CmmCrowd crowd, CmmAgent agent, CmmPoint goal);

    /// <summary>Gives an agent a new random goal whenever it arrives.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_roam(CmmCrowd crowd, CmmAgent agent);

    /// <summary>Makes an agent stand, and step aside for others.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_stop(CmmCrowd crowd, CmmAgent agent);

    /// <summary>Moves an agent at a velocity, like a player. The others avoid it.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_drive(CmmCrowd crowd, CmmAgent agent, CmmPoint velocity);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_speed(CmmCrowd crowd, CmmAgent agent, double speed);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_door(CmmCrowd crowd, [MarshalAs(UnmanagedType.LPUTF8Str)] string door, [MarshalAs(UnmanagedType.U1)] bool is_open);

    /// <summary>Goes on with a map that was edited from the crowd's.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_map(CmmCrowd crowd, CmmMap map);

    /// <summary>Gives the map that the crowd is on, to be freed.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_map(CmmCrowd crowd, out CmmMap map);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_step(CmmCrowd crowd, double seconds);

    /// <summary>Reads all agents at once. Their order changes only when one is added or removed. Each array may be null.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_read(CmmCrowd crowd, [Out] CmmAgent[] agents, [Out] CmmPoint[] positions, [Out] CmmPoint[] velocities, UIntPtr capacity, out UIntPtr count);

    /// <summary>Reads the events of the last step.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_events(CmmCrowd crowd, [Out] CmmEvent[] events, UIntPtr capacity, out UIntPtr count);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_free(CmmCrowd crowd);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_new(CmmMap map, out CmmEditor editor);

    /// <summary>Adds a polygon in the role CMM_WALKABLE or CMM_OBSTACLE.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_insert(CmmEditor editor, uint role, [In] CmmPoint[] ring, UIntPtr count, out CmmShape shape);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_translate(CmmEditor editor, CmmShape shape, CmmPoint offset);

    /// <summary>Gives a polygon or an area a new ring, or a link or a door two new ends.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_reshape(CmmEditor editor, CmmShape shape, [In] CmmPoint[] points, UIntPtr count);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_remove(CmmEditor editor, CmmShape shape);

    /// <summary>Makes a new map, to be freed, with every change so far. If that fails, the changes since the last are undone.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_commit(CmmEditor editor, out CmmMap map);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_free(CmmEditor editor);

    /// <summary>Adds ground of one kind, such as mud, on top of the other areas.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_add_area(CmmLevel level, [MarshalAs(UnmanagedType.LPUTF8Str)] string tag, [In] CmmPoint[] ring, UIntPtr count);

    /// <summary>As cmm_level_add_area. It is moved and removed like any shape.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_insert_area(CmmEditor editor, [MarshalAs(UnmanagedType.LPUTF8Str)] string tag, [In] CmmPoint[] ring, UIntPtr count, out CmmShape shape);

    /// <summary>Adds a link.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_add_link(CmmLevel level, [MarshalAs(UnmanagedType.LPUTF8Str)] string tag, CmmLink link);

    /// <summary>As cmm_level_add_link. It is moved and removed like any shape.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_insert_link(CmmEditor editor, [MarshalAs(UnmanagedType.LPUTF8Str)] string tag, CmmLink link, out CmmShape shape);

    /// <summary>Adds a door, which is a line from wall to wall.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_add_door(CmmLevel level, [MarshalAs(UnmanagedType.LPUTF8Str)] string name, CmmPoint from, CmmPoint to, [MarshalAs(UnmanagedType.U1)] bool is_open);

    /// <summary>As cmm_level_add_door. It is moved and removed like any shape.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_insert_door(CmmEditor editor, [MarshalAs(UnmanagedType.LPUTF8Str)] string name, CmmPoint from, CmmPoint to, [MarshalAs(UnmanagedType.U1)] bool is_open, out CmmShape shape);

    /// <summary>From the next commit on, the maps know a tag, so that it can be given a cost before anything has it.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_declare_tag(CmmEditor editor, [MarshalAs(UnmanagedType.LPUTF8Str)] string name);

    /// <summary>From the next commit on, the maps know a door's name, so that a planner can open or close it before there is one.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_editor_declare_door(CmmEditor editor, [MarshalAs(UnmanagedType.LPUTF8Str)] string name);

    /// <summary>Reads a map's links, in the order of their indices.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_links(CmmMap map, [Out] CmmLink[] links, UIntPtr capacity, out UIntPtr count);

    /// <summary>Writes a link's tag, with a zero byte at its end that is counted.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_link_tag(CmmMap map, UIntPtr link, [Out] byte[] tag, UIntPtr capacity, out UIntPtr count);

    /// <summary>Lets only so many agents at a time be on each link with a tag. 0, the default, lets any number.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_set_link_capacity(CmmCrowd crowd, [MarshalAs(UnmanagedType.LPUTF8Str)] string tag, UIntPtr capacity);

    /// <summary>`kind` is a CMM_GROUP.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_new(CmmCrowd crowd, uint kind, [In] CmmAgent[] members, UIntPtr count, out CmmGroup group);

    /// <summary>A group that shares one corridor, and keeps within a width and an area of it.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_new_coherent(CmmCrowd crowd, double width, double area, [In] CmmAgent[] members, UIntPtr count, out CmmGroup group);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_go_to(CmmCrowd crowd, CmmGroup group, CmmPoint goal);

    /// <summary>As cmm_crowd_go_near. A formation ends with `facing`, unless that is of zero length.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_go_near(CmmCrowd crowd, CmmGroup group, CmmPoint point, CmmPoint facing);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_join(CmmCrowd crowd, CmmGroup group, CmmAgent agent);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_leave(CmmCrowd crowd, CmmAgent agent);

    /// <summary>Its members stay in the crowd.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_group_disband(CmmCrowd crowd, CmmGroup group);

    /// <summary>Makes an empty level.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_new(out CmmLevel level);

    /// <summary>Reads a level file in any format that `cmm build` takes.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_read([MarshalAs(UnmanagedType.LPUTF8Str)] string path, out CmmLevel level);

    /// <summary>Adds a polygon in the role CMM_WALKABLE or CMM_OBSTACLE. Heights are ignored.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_add_polygon(CmmLevel level, uint role, [In] CmmPoint[] ring, UIntPtr count);

    /// <summary>Adds a wall of no width along a line.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_add_wall(CmmLevel level, [In] CmmPoint[] line, UIntPtr count);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_free(CmmLevel level);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_bake(CmmLevel level, out CmmMap map);

    /// <summary>Opens a .cmm file.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_load([MarshalAs(UnmanagedType.LPUTF8Str)] string path, out CmmMap map);

    /// <summary>Opens the contents of a .cmm file. It keeps no pointer to them.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_from_bytes([In] byte[] bytes, UIntPtr count, out CmmMap map);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_save(CmmMap map, [MarshalAs(UnmanagedType.LPUTF8Str)] string path);

    /// <summary>The distance from a point to the nearest wall.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_clearance(CmmMap map, CmmPoint point, out double clearance);

    /// <summary>Triangles to draw, three corners each, that cover where the centre of a disc can be.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_mesh(CmmMap map, double radius, [Out] CmmPoint[] corners, UIntPtr capacity, out UIntPtr count);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_map_free(CmmMap map);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_navigation(CmmCrowd crowd, CmmAgent agent, out CmmNavigation navigation);

    /// <summary>An agent's place, the corners of its route, and its end. There are none without a route.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_route(CmmCrowd crowd, CmmAgent agent, [Out] CmmPoint[] points, UIntPtr capacity, out UIntPtr count);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_new(CmmMap map, out CmmPlanner planner);

    /// <summary>Goes on with another map. If an editor has made it from the planner's, that is quick, and the costs and doors stay.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_set_map(CmmPlanner planner, CmmMap map);

    /// <summary>Does work ahead that makes every later optimal path of this radius quicker.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_prepare(CmmPlanner planner, double radius);

    /// <summary>Multiplies the cost of the areas and links that have a tag. INFINITY excludes them.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_set_cost(CmmPlanner planner, [MarshalAs(UnmanagedType.LPUTF8Str)] string tag, double factor);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_set_door(CmmPlanner planner, [MarshalAs(UnmanagedType.LPUTF8Str)] string door, [MarshalAs(UnmanagedType.U1)] bool is_open);

    /// <summary>Sets how a path's ends are taken. One that does not fit is moved by up to `snap` metres. With `is_partial`, a goal that is cut off gives a path to the nearest point that is not. The defaults are 0 and false.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_set_ends(CmmPlanner planner, double snap, [MarshalAs(UnmanagedType.U1)] bool is_partial);

    /// <summary>Plans a path in a CMM_PATH style. Each seed but 0 varies a smooth one in its own way.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_path(CmmPlanner planner, CmmPoint start, CmmPoint goal, double radius, uint style, ulong seed, [Out] CmmPoint[] points, UIntPtr capacity, out UIntPtr count);

    /// <summary>Plans `count` fast paths on all cores, and gives their lengths. INFINITY means that there is none.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_lengths(CmmPlanner planner, [In] CmmPoint[] starts, [In] CmmPoint[] goals, UIntPtr count, double radius, [Out] double[] lengths);

    /// <summary>Moves a disc in a straight line. `end` is where it first touches a wall, or else `to`.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_cast(CmmPlanner planner, CmmPoint from, CmmPoint to, double radius, out CmmPoint end, [MarshalAs(UnmanagedType.U1)] out bool has_hit);

    /// <summary>Moves a disc towards `to`, sliding along the walls that it meets.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_slide(CmmPlanner planner, CmmPoint from, CmmPoint to, double radius, out CmmPoint end);

    /// <summary>The nearest point, within a distance, at which a disc fits.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_nearest(CmmPlanner planner, CmmPoint point, double radius, double distance, out CmmPoint nearest);

    /// <summary>A uniformly random point at which a disc fits.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_random_point(CmmPlanner planner, double radius, ulong seed, out CmmPoint point);

    /// <summary>Whether the walls let a disc from one point to another. It makes no search.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_is_reachable(CmmPlanner planner, CmmPoint from, CmmPoint to, double radius, [MarshalAs(UnmanagedType.U1)] out bool is_reachable);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_free(CmmPlanner planner);

    /// <summary>Writes all that a crowd's future depends on, except its map and its profiles.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_snapshot(CmmCrowd crowd, [Out] byte[] bytes, UIntPtr capacity, out UIntPtr count);

    /// <summary>Replaces a crowd's state with a snapshot's. It must be on the same level, with the same profiles added.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_restore(CmmCrowd crowd, [In] byte[] bytes, UIntPtr count);

    /// <summary>A hash of every agent's id, position and velocity, for checking that two runs agree.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_crowd_hash(CmmCrowd crowd, out ulong hash);

    /// <summary>Writes an editor with its map and shapes, and the crowd that is on its last map, with its profiles.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_game_save(CmmEditor editor, CmmCrowd crowd, [Out] byte[] bytes, UIntPtr capacity, out UIntPtr count);

    /// <summary>Makes the editor and the crowd of a saved game, to be freed. Its shapes, agents, groups and profiles keep their handles.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_game_load([In] byte[] bytes, UIntPtr count, UIntPtr threads, out CmmEditor editor, out CmmCrowd crowd);

    /// <summary>Gives the usual settings, with z up.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_scene_options_default(out CmmSceneOptions options);

    /// <summary>Finds the walkable surface of some triangles, three indices each, anticlockwise as seen from outside. If there are seeds, only the ground that they reach is kept.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_level_from_triangles([In] CmmPoint[] vertices, UIntPtr vertex_count, [In] uint[] indices, UIntPtr index_count, [In] CmmPoint[] seeds, UIntPtr seed_count, CmmSceneOptions options, out CmmLevel level);

    /// <summary>Starts the search of cmm_planner_path, for cmm_planner_resume to carry out. Any other search abandons it.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_begin(CmmPlanner planner, CmmPoint start, CmmPoint goal, double radius, uint style, ulong seed);

    /// <summary>Takes at most so many steps of the search, each of which looks at one gate or corner. Once it is done, its result is the last path.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_resume(CmmPlanner planner, ulong steps, [MarshalAs(UnmanagedType.U1)] out bool is_done);

    /// <summary>Reads the last path, even if that did not fit the buffer of cmm_planner_path.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_last_path(CmmPlanner planner, [Out] CmmPoint[] points, UIntPtr capacity, out UIntPtr count);

    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_last_summary(CmmPlanner planner, out CmmPathSummary summary);

    /// <summary>Reads the links that the last path takes, in order.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern CmmStatus cmm_planner_last_links(CmmPlanner planner, [Out] CmmLinkStep[] links, UIntPtr capacity, out UIntPtr count);

    /// <summary>Why this thread's last call that failed did so. It is valid until the next that fails.</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern IntPtr cmm_error_message();

    /// <summary>The library's version, such as "0.1.0".</summary>
    [DllImport("cmm", CallingConvention = CallingConvention.Cdecl)]
    public static extern IntPtr cmm_version();
}
