//! What the window and `screenshot` do before they draw.

use crate::program::Folder;

#[test]
fn senseless_flags_are_refused() {
    let folder = Folder::with(&[]);
    folder.expect_refusal("spike --height 0.5m", &["height", "radius"]);
    folder.expect_refusal("screenshot spike -o a.png --radius 0.3", &["--check"]);
    folder.expect_refusal("screenshot -o a.png --size 0x5", &["1920x1080"]);
    folder.expect_refusal("screenshot spike -o a.png --eye 1,2,3 --look-at 1,2,3", &["--look-at"]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_what_to_install_and_what_still_works() {
    Folder::with(&[]).expect_failure(1, "spike", "", &["no display", "xvfb", "`bspwalk info`"]);
}

#[test]
fn with_no_adapter_it_says_what_to_install_and_what_still_works() {
    let folder = Folder::with(&[]);
    let output = folder.command("screenshot spike -o a.png").env("WGPU_BACKEND", "webgpu").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("mesa-vulkan-drivers"), "{message}");
    assert!(message.contains("`bspwalk info`"), "{message}");
}
