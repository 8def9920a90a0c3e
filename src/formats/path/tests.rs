use glam::{dvec3, vec3};

use super::*;
use crate::files::MemoryFiles;
use crate::formats::{FileKind, identify};
use crate::task::run_to_end;

const CLEAN: &str = "time,x,y,z,vx,vy,vz,grounded\n0.5,1.5,2,3,4,0,0,1\n0.75,-1,2,3,0,0,4.5,0\n";

fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<Sample>, String> {
    let files = MemoryFiles::default().with("log", bytes.into());
    let log = run_to_end(read_path(&files, Path::new("log"), 3, &Progress::new()));
    log.map(|log| log.samples).map_err(|error| format!("{error:#}"))
}

#[test]
fn log_as_people_save_it_gives_the_same_samples() {
    let expected = read(CLEAN).unwrap();
    let first = Sample {
        time: 0.5,
        position: dvec3(1.5, 2.0, 3.0),
        velocity: Some(vec3(4.0, 0.0, 0.0)),
        grounded: Some(true),
        ..Sample::default()
    };
    assert_eq!((expected[0], expected.len()), (first, 2));
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let forms: [Vec<u8>; _] = [
        format!("\u{feff}sep=;\r\n{}", semicolons.replace('\n', "\r\n")).into(),
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        CLEAN.replace('\n', "\r").trim_end().into(),
        [b"The \"caf\xe9, run 3: x, y\n\n".as_slice(), CLEAN.to_uppercase().replace('\n', ",\n,,,\n\n").as_bytes()].concat(),
        "TIME_MS;X;Y;Z;VX;VY;VZ;GROUNDED\n500;1,5;2;3;4;0;0;WAHR\n750;-1;2;3;0;0;4,5;FALSCH".into(),
        format!("# {CLEAN}# The end\n").into(),
        CLEAN.replace("1.5", "\"1,5\"").replace(",1\n", ", True\n").replace(",0\n", ",FALSE\n").into(),
        semicolons.lines().map(|line| format!("\"{}\"\r\n", line.replace(';', "\";\""))).collect::<String>().into(),
        "note,Pos_Z [m],Pos_Y,Pos_X,Time (ms),Vel.X,Vel.Y,Vel.Z,isGrounded\n\"a,\nb\",3,2,1.5,500,4,0,0,1\n,3,2,-1,750,0,0,4.5,0".into(),
        r#"{"time": 0.5, "position": [1.5, 2, 3], "velocity": [4, 0, 0], "grounded": true, "hp": 3}

           {"time": 0.75, "position": [-1, 2, 3], "velocity": [0, 0, 4.5], "grounded": false}"#
            .into(),
        r#"{"seconds": 0.5, "position": {"x": 1.5, "y": 2, "z": 3}, "velocity": [4, 0, 0], "grounded": 1}
           {"seconds": 0.75, "position": {"X": -1, "Y": 2, "Z": 3}, "velocity": [0, 0, 4.5], "grounded": 0}"#
            .into(),
        "time (milliseconds),x,y,z,vx,vy,vz,is_on_floor\n500,1.5,2,3,4,0,0,1\n750,-1,2,3,0,0,4.5,0".into(),
        "ticks,Ticks_usec,LocationX,LocationY,LocationZ,velocity.x,velocity.y,velocity.z,speed,bIsMovingOnGround\n\
         1,500000,1.5,2,3,4,0,0,4,1\n2,750000,-1,2,3,0,0,4.5,4.5,0"
            .into(),
        r#"[{"Time_ms": 500, "Pos": [1.5, 2, 3], "Velocity": [4, 0, 0], "Grounded": true, "say": "}\"{"},
            {"time_msec": 750, "X": -1, "Y": 2, "Z": 3,
             "vx": 0, "vy": 0, "vz": 4.5, "isOnFloor": "False", "platform": null}
           ]"#
        .into(),
    ];
    for form in forms {
        let text = String::from_utf8_lossy(&form).into_owned();
        assert_eq!(read(form.clone()).as_ref(), Ok(&expected), "{text}");
        let kind = identify(&MemoryFiles::default().with("log.txt", form), Path::new("log.txt"));
        assert!(matches!(kind, Ok(FileKind::Path)), "{text}");
    }
}

#[test]
fn log_in_a_legacy_encoding_is_quoted_as_it_was_written() {
    let log = encoding_rs::WINDOWS_1252.encode("x,y,z (hauteur mesurée)\n0,1,été\n").0;
    let error = read(log).unwrap_err();
    assert!(error.contains("\"z (hauteur mesurée)\" has \"été\""), "{error}");
}

#[test]
fn log_with_no_times_has_sixty_samples_a_second() {
    assert_eq!(read("x,y,z\n0,0,0\n0,0,0\n").unwrap()[1].time, 1.0 / 60.0);
}

#[test]
fn bad_log_is_refused_by_its_line() {
    for (text, expected) in [
        ("", "no line names the columns x, y and z"),
        ("1,2,3\n", "no line names the columns x, y and z"),
        ("Run 3\ntime,x,y\n0,1,2\n", "line 2: the header has no column z"),
        ("x,y,z,vx,vz\n", "line 1: the header has no column vy"),
        ("x,y,z,X\n", "line 1: the header has two columns x"),
        ("x,y,z\n", "no samples"),
        ("x,y,z\r\n\r\n0,1,2\r\n\r\n0,one,2", "line 5: the column \"y\" has \"one\", which is not a number"),
        ("Title\n\nx,y,z\n\n\n0,NaN,2\n", "line 6: the column \"y\" has \"NaN\""),
        ("x,y,z\n0,1,2\n0,1", "line 3: the column \"z\" has no value; it is the last line"),
        ("x,y,z\n#VALUE!,1,2\n", "line 2: the column \"x\" has \"#VALUE!\""),
        ("x,y,z\n0,5,1,5,2,5\n", "line 2: it has 6 values, and the header has 3 names; if the decimal mark"),
        ("x,y,z,grounded\n0,1,2,\x1b[2J\n", "\\u{1b}[2J\", which is not true, false"),
        ("t,x,y,z\n2,0,0,0\n2,0,0,0\n1,0,0,0\n", "line 4: time runs backwards, from 2 to 1"),
        ("x,y,z\n1e300,0,0\n", "line 2: a number is beyond"),
        ("x,y,z\n0,0,0\n0,0,0\n0,0,0\n0,0,0\n", "over 3 samples"),
        ("time (frames),x,y,z\n1,0,0,0\n", "the unit of \"time (frames)\" is not known"),
        ("[{\"position\": [1, 2, 3]},\n{\"position\": [1, 2]}]", "line 2: \"position\" must have three numbers"),
        ("{\"position\": [1, 2, 3]}\n{\"position\": [1, 2", "line 2 column 18; it is the last line"),
        ("x\0,\0y\0", "UTF-16"),
        ("{\"position\": [1, 2, 3]}\n\n{\"time\": 1}", "line 3: it has no position"),
        ("{\"position\": [1, 2, 3]}\n{\"position\": [1, 2, 3], \"time\": 1}", "line 2: some samples have a time"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(expected), "{text:?}: {error}");
    }
}

#[test]
fn log_says_which_columns_are_used_and_missing_and_what_it_rides_on() {
    let text =
        "Time (ms),x,y,z,hp,platform,pushed\n0,0,0,0,9,,0\n16,0,0,0,9,Lift,0\n32,0,0,0,9,<null>,1\n48,0,0,0,9,false,\n";
    let files = MemoryFiles::default().with("log", text.as_bytes());
    let log = run_to_end(read_path(&files, Path::new("log"), 9, &Progress::new())).unwrap();
    assert_eq!(log.samples.iter().map(|sample| sample.is_forced).collect::<Vec<_>>(), [false, true, true, false]);
    assert_eq!(Vec::from_iter(&log.platforms), ["Lift"]);
    let remarks = log.remarks();
    assert_eq!(remarks[0], "Used: \"Time (ms)\" as time, x, y, z, platform, pushed. Not used: \"hp\".");
    assert!(remarks[1].starts_with("Missing: vx") && remarks[2].starts_with("Missing: grounded"), "{remarks:?}");
}

#[test]
fn outranked_names_are_not_read_and_engines_own_spellings_are() {
    let json = read(r#"{"position": "(1, 2, 3)", "p": 7, "v": null, "movement_mode": "MOVE_Swimming"}"#).unwrap();
    assert_eq!((json[0].position.to_array(), json[0].is_forced), ([1.0, 2.0, 3.0], true));
    assert_eq!(read("time_ms,time,x,y,z\n2000,2,0,0,0").unwrap()[0].time, 2.0);
    assert!(read(r#"{"samples": [{"x": 1}]}"#).unwrap_err().contains("inside \"samples\""));
    assert!(read("t,x,y,z\n0,0,0,0\n0,1,0,0\n0,2,0,0").unwrap_err().contains("every sample has the time 0"));
}

#[test]
fn long_log_is_read_whole_in_any_encoding() {
    let text = format!("x,y,z,note\n{}", "1,2,3,pièce détachée\n".repeat(5000));
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.clone().into_bytes(), utf_16, encoding_rs::WINDOWS_1252.encode(&text).0.into_owned()] {
        let files = MemoryFiles::default().with("log", bytes);
        let log = run_to_end(read_path(&files, Path::new("log"), 9000, &Progress::new())).unwrap();
        assert_eq!(log.samples.len(), 5000);
    }
}
